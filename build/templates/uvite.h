/* What uvite adds to libuv.
 * @NOTICE@ */

#ifndef UVITE_H
#define UVITE_H

#include "uv.h"

/** The version of uvite that this header belongs to, packed as UV_VERSION_HEX is. */
#define UVITE_VERSION ((@VERSION_MAJOR@ << 16) | (@VERSION_MINOR@ << 8) | @VERSION_PATCH@)
#define UVITE_VERSION_STRING "@VERSION@"

#ifdef __cplusplus
extern "C" {
#endif

@UVITE@

#ifdef __cplusplus
}
#endif

#endif
