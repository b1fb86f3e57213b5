/* A native addon that uses libuv itself, on Node's loop: a job, and then a timer. */
#include <node_api.h>
#include <stdio.h>
#include <uv.h>

static uv_work_t job;
static uv_timer_t timer;
static int answer;

static void on_timer(uv_timer_t* handle) {
  puts(answer == 42 && uv_version() == 0x013401 ? "ok" : "wrong");
  uv_close((uv_handle_t*)handle, NULL);
}

static void work(uv_work_t* request) {
  (void)request;
  answer = 42;
}

static void after_work(uv_work_t* request, int status) {
  if (status == 0 && uv_timer_init(request->loop, &timer) == 0)
    uv_timer_start(&timer, on_timer, 1, 0);
}

NAPI_MODULE_INIT() {
  uv_loop_t* loop;
  if (napi_get_uv_event_loop(env, &loop) == napi_ok)
    uv_queue_work(loop, &job, work, after_work);
  return exports;
}
