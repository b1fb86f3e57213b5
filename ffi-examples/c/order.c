/* The order of callbacks. It prints what Node.js would: 1 9 4 3 2 5 7 8 6. */
#include "example.h"

static void say(void* text) {
  printf("%s", (char*)text);
}

static void on_timer(uv_timer_t* timer) {
  say("2 ");
}

static void on_file(uv_fs_t* request) {
  say("5 ");
  CHECK(uvite_set_immediate(request->loop, say, "6\n"));
  CHECK(uvite_next_tick(request->loop, say, "7 "));
  CHECK(uvite_queue_microtask(request->loop, say, "8 "));
  uv_fs_req_cleanup(request);
}

int main(void) {
  uv_loop_t* loop = uv_default_loop();
  uv_timer_t timer;
  uv_fs_t request;

  say("1 ");
  CHECK(uv_timer_init(loop, &timer));
  CHECK(uv_timer_start(&timer, on_timer, 0, 0));
  CHECK(uvite_queue_microtask(loop, say, "3 "));
  CHECK(uvite_next_tick(loop, say, "4 "));
  CHECK(uv_fs_stat(loop, &request, ".", on_file));
  say("9 ");
  return uv_run(loop, UV_RUN_DEFAULT);
}
