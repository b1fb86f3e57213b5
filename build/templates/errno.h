/* The values of the error codes, for the preprocessor. uv.h names them with one underscore.
 * @NOTICE@ */

#ifndef UV_ERRNO_H_
#define UV_ERRNO_H_

#include <errno.h>

@ERROR_DEFINES@

#endif
