/* The API of libuv, as uvite implements it. uvite's own additions are in uvite.h.
 * @NOTICE@ */

#ifndef UV_H
#define UV_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "uv/errno.h"
#include "uv/unix.h"
#include "uv/version.h"

#ifndef UV_EXTERN
#define UV_EXTERN __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** Calls XX(code, message) for every error. */
#define UV_ERRNO_MAP(XX) \
@ERROR_MAP@

/** Calls XX(TYPE, name) for every type of handle. */
#define UV_HANDLE_TYPE_MAP(XX) \
@HANDLE_TYPE_MAP@

/** Calls XX(TYPE, name) for every type of request. */
#define UV_REQ_TYPE_MAP(XX) \
@REQ_TYPE_MAP@

/** The error codes, which are all negative. */
typedef enum {
@ERROR_VALUES@
  UV_ERRNO_MAX = UV_EOF - 1
} uv_errno_t;

/** A place in one of the library's lists. */
struct uv__queue {
  struct uv__queue *next;
  struct uv__queue *prev;
};

@UV@

/** The fields that every handle starts with. */
#define UV_HANDLE_FIELDS \
@HANDLE_FIELDS@

/** Room for a handle of any type. */
union uv_any_handle {
@HANDLE_MEMBERS@
};

/** Room for a request of any type. */
union uv_any_req {
@REQ_MEMBERS@
};

/* Programs test for this option with #ifdef. */
#define UV_LOOP_USE_IO_URING_SQPOLL UV_LOOP_USE_IO_URING_SQPOLL

#ifdef __cplusplus
}

extern "C++" {
/** C++ does not convert an int to an enum, and programs pass one. */
inline int uv_tty_set_mode(uv_tty_t *handle, int mode) {
  return uv_tty_set_mode(handle, static_cast<uv_tty_mode_t>(mode));
}
}
#endif

#endif
