local uvite = require "uvite"
local ffi, lib = uvite.ffi, uvite.lib

local loop = lib.uv_default_loop()
local timer = ffi.new "uv_timer_t"

lib.uv_timer_init(loop, timer)
lib.uv_timer_start(timer, function() print "hello from a timer" end, 100, 0)
lib.uv_run(loop, lib.UV_RUN_DEFAULT)
