"""read_file.py PATH: copies a file to standard output, without blocking the loop.

A generator puts the steps in order: each `yield` waits for the request's callback.
"""

import os
import sys
from collections.abc import Generator
from ctypes import addressof, byref, c_void_p, create_string_buffer

from libuv import UV_FS, Buf, Loop, allocate, check, lib

# The request and the memory that it reads into must live until its callback.
request = allocate(lib.uv_req_size(UV_FS))
memory = create_string_buffer(65536)


def wait_for(name: str, *arguments: object) -> Generator[None, None, int]:
    check(getattr(lib, f"uv_fs_{name}")(loop.memory, request, *arguments, resume))
    yield
    result = lib.uv_fs_get_result(request)
    lib.uv_fs_req_cleanup(request)
    return check(result)


def copy(path: str) -> Generator[None, None, None]:
    buffer = Buf(addressof(memory), len(memory))
    file = yield from wait_for("open", os.fsencode(path), os.O_RDONLY, 0)
    while length := (yield from wait_for("read", file, byref(buffer), 1, -1)):
        sys.stdout.buffer.write(memory.raw[:length])
    yield from wait_for("close", file)


with Loop() as loop:
    steps = copy(sys.argv[1])
    resume = loop.callback(c_void_p)(lambda _request: next(steps, None))
    next(steps)
    loop.run()
