/* An operation is a send and its callback, or one each way between two loops. */
#include "bench.h"

static uv_async_t* handles;
static long handle_count;

static void send_to_any(uv_async_t* handle) {
  (void)handle;
  count(1);
  OK(uv_async_send(&handles[random_below(handle_count)]));
}

static void one_thread(long size) {
  handles = zeroed(size, sizeof *handles);
  handle_count = size;
  for (long i = 0; i < size; i++)
    OK(uv_async_init(uv_default_loop(), &handles[i], send_to_any));
  OK(uv_async_send(handles));
  run_default_loop();
}

static void answer(uv_async_t* handle) {
  OK(uv_async_send(handle->data));
}

static void count_and_answer(uv_async_t* handle) {
  count_round_trip();
  answer(handle);
}

static void two_loops(long unused) {
  static uv_async_t here;
  uv_async_t* there = zeroed(1, sizeof *there);
  (void)unused;
  OK(uv_async_init(uv_default_loop(), &here, count_and_answer));
  OK(uv_async_init(new_loop(), there, answer));
  here.data = there;
  there->data = &here;
  run_in_thread(there->loop);
  answer(&here);
  run_default_loop();
}

ROW("async/one-thread", one_thread, 1)
ROW("async/among/5000", one_thread, 5000)
ROW("async/two-loops", two_loops, 0)
