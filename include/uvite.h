/* What uvite adds to libuv.
 * Generated from the Rust source by `make headers`. Do not edit. */

#ifndef UVITE_H
#define UVITE_H

#include "uv.h"

/** The version of uvite that this header belongs to, packed as UV_VERSION_HEX is. */
#define UVITE_VERSION ((0 << 16) | (1 << 8) | 0)
#define UVITE_VERSION_STRING "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif



#ifdef __cplusplus
}
#endif

#endif
