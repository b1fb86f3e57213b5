"""python cffi_rows.py HEADER WORKLOAD SECONDS"""

import json
import random
import sys
import time
from pathlib import Path
from typing import Any

import cffi

header, workload, seconds = sys.argv[1], sys.argv[2], float(sys.argv[3])
ffi: Any = cffi.FFI()
ffi.cdef(Path(header).read_text())
lib = ffi.dlopen("libuv.so.1")
loop = lib.uv_default_loop()

BATCH = 1000
random.seed(1)
delays = {ffi.new("uv_timer_t *"): random.randrange(1, 60000) for _ in range(BATCH)}
never = ffi.callback("uv_timer_cb", sys.exit)
request = ffi.new("uv_fs_t *")
on_stat = ffi.callback("uv_fs_cb", lib.uv_fs_req_cleanup)


def restart_timers() -> None:
    for timer, delay in delays.items():
        lib.uv_timer_start(timer, never, delay, 0)


def stat_one_at_a_time() -> None:
    for _ in range(BATCH):
        lib.uv_fs_stat(loop, request, b".", on_stat)
        lib.uv_run(loop, lib.UV_RUN_DEFAULT)
        assert request.result == 0


for handle in delays:
    lib.uv_timer_init(loop, handle)
batch = {"timers": restart_timers, "stat": stat_one_at_a_time}[workload]
batch()

batches, cpu_ns, wall_ns = 0, time.process_time_ns(), time.monotonic_ns()
while time.monotonic_ns() - wall_ns < seconds * 1e9:
    batch()
    batches += 1
cpu_ns, wall_ns = time.process_time_ns() - cpu_ns, time.monotonic_ns() - wall_ns
print(json.dumps({"operations": batches * BATCH, "wall_ns": wall_ns, "cpu_ns": cpu_ns}))
