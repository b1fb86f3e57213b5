from uvite import ffi, lib

loop = lib.uv_default_loop()
timer = ffi.new("uv_timer_t *")
on_timer = ffi.callback("uv_timer_cb", lambda handle: print("hello from a timer"))

lib.uv_timer_init(loop, timer)
lib.uv_timer_start(timer, on_timer, 100, 0)
lib.uv_run(loop, lib.UV_RUN_DEFAULT)
