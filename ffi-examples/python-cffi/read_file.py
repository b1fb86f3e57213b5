"""read_file.py PATH: copies a file to standard output, without blocking the loop."""

import os
import sys
from typing import Any

from uvite import ffi, lib

from event_loop import Loop, check

# The request and the memory that it reads into must live until its callback.
request = ffi.new("uv_fs_t *")
memory = ffi.new("char[]", 65536)
buffers = ffi.new("uv_buf_t[]", [(memory, len(memory))])
file = -1


def result() -> int:
    lib.uv_fs_req_cleanup(request)
    return check(request.result)


with Loop() as loop:

    def read_more() -> None:
        check(lib.uv_fs_read(loop.pointer, request, file, buffers, 1, -1, on_read))

    @loop.callback("uv_fs_cb")
    def on_open(_request: Any) -> None:
        global file
        file = result()
        read_more()

    @loop.callback("uv_fs_cb")
    def on_read(_request: Any) -> None:
        if length := result():
            sys.stdout.buffer.write(ffi.buffer(memory, length))
            read_more()
        else:
            check(lib.uv_fs_close(loop.pointer, request, file, on_close))

    @loop.callback("uv_fs_cb")
    def on_close(_request: Any) -> None:
        result()

    path = os.fsencode(sys.argv[1])
    check(lib.uv_fs_open(loop.pointer, request, path, lib.UV_FS_O_RDONLY, 0, on_open))
    loop.run()
