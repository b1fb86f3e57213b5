-- luajit luajit_rows.lua HEADER WORKLOAD SECONDS
local ffi = require("ffi")

ffi.cdef(assert(io.open(arg[1])):read("*a"))
local lib = ffi.load("libuv.so.1")
local loop = lib.uv_default_loop()

local BATCH = 1000
local timers, delays = ffi.new("uv_timer_t[?]", BATCH), {}
local never = ffi.cast("uv_timer_cb", error)
local request = ffi.new("uv_fs_t")
local on_stat = ffi.cast("uv_fs_cb", function(done) lib.uv_fs_req_cleanup(done) end)
for i = 0, BATCH - 1 do
  lib.uv_timer_init(loop, timers + i)
  delays[i] = math.random(60000)
end

local batches = {}

function batches.timers()
  for i = 0, BATCH - 1 do
    lib.uv_timer_start(timers + i, never, delays[i], 0)
  end
end

function batches.stat()
  for _ = 1, BATCH do
    lib.uv_fs_stat(loop, request, ".", on_stat)
    lib.uv_run(loop, lib.UV_RUN_DEFAULT)
    assert(request.result == 0)
  end
end
jit.off(batches.stat)

local batch = batches[arg[2]]
batch()

local operations, cpu_at_start, wall_at_start = 0, os.clock(), lib.uv_hrtime()
local wall_ns
repeat
  batch()
  operations = operations + BATCH
  wall_ns = tonumber(lib.uv_hrtime() - wall_at_start)
until wall_ns >= arg[3] * 1e9
local format = '{"operations": %d, "wall_ns": %.0f, "cpu_ns": %.0f}'
print(format:format(operations, wall_ns, (os.clock() - cpu_at_start) * 1e9))
