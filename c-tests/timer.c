/* Timers. */
#include "test.h"

static uv_timer_t timers[400];

static void init_timers(int count) {
  for (int i = 0; i < count; i++)
    CHECK_OK(uv_timer_init(LOOP, &timers[i]));
}

static void note_timer(uv_timer_t* timer) {
  note("%d", (int)(timer - timers));
}

static void never(uv_timer_t* timer) {
  FAIL("timer %d fired", (int)(timer - timers));
}

TEST(fire_by_deadline_then_by_start_order) {
  int timeouts[] = {20, 1, 20, 0, 70, 1};
  init_timers(COUNT(timeouts));
  for (int i = 0; i < COUNT(timeouts); i++)
    CHECK_OK(uv_timer_start(&timers[i], note_timer, timeouts[i], 0));
  uint64_t start = uv_now(LOOP);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("3 1 5 0 2 4");
  CHECK_GE(uv_now(LOOP) - start, 70);
  finish_loop(LOOP);
}

TEST(bad_arguments) {
  init_timers(1);
  CHECK_EQ(uv_timer_start(timers, NULL, 1, 0), UV_EINVAL);
  CHECK_EQ(uv_timer_again(timers), UV_EINVAL);
  CHECK_OK(uv_timer_stop(timers));
  uv_close(HANDLE(timers), NULL);
  CHECK_EQ(uv_timer_start(timers, never, 0, 0), UV_EINVAL);
  finish_loop(LOOP);
}
