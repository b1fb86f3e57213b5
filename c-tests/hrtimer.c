/* Precise timers. */
#include "test.h"

#include <poll.h>
#include <uvite.h>

enum { US = 1000, MS = 1000 * US, TIMERS = 500 };

static uvite_hrtimer_t timers[TIMERS];
static uint64_t not_before[TIMERS];
static int fired;

static void start(int index, uvite_hrtimer_cb callback, uint64_t timeout, uint64_t repeat) {
  not_before[index] = uv_hrtime() + timeout;
  CHECK_OK(uvite_hrtimer_start(&timers[index], callback, timeout, repeat));
}

static void init(int count) {
  for (int i = 0; i < count; i++)
    CHECK_OK(uvite_hrtimer_init(LOOP, &timers[i]));
}

static void check_time(uvite_hrtimer_t* timer) {
  CHECK_GE(uv_hrtime(), not_before[timer - timers]);
  fired++;
}

static void note_index(uvite_hrtimer_t* timer) {
  check_time(timer);
  note("%d", (int)(timer - timers));
}

TEST(none_fires_early_however_often_it_was_moved) {
  unsigned seed = 1;
  init(TIMERS);
  for (int i = 0; i < 3 * TIMERS; i++)
    start(i % TIMERS, check_time, rand_r(&seed) % (20 * MS), 0);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(fired, TIMERS);
  finish_loop(LOOP);
}

TEST(it_is_an_ordinary_handle) {
  timers->data = &fired;
  init(1);
  CHECK_PTR(timers->data, &fired);
  CHECK_EQ(timers->type, UV_HANDLE);
  CHECK_EQ(uvite_hrtimer_start(timers, NULL, 0, 0), UV_EINVAL);
  CHECK(!uv_loop_alive(LOOP));
  CHECK_OK(uvite_hrtimer_start(timers, note_index, UINT64_MAX, 0));
  CHECK(uv_is_active(HANDLE(timers)));
  CHECK_GT(uvite_hrtimer_get_due_in(timers), UINT64_MAX / 2);
  run_turns(2);
  uv_unref(HANDLE(timers));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uvite_hrtimer_stop(timers));
  CHECK_EQ(uvite_hrtimer_get_due_in(timers), 0);
  uv_close(HANDLE(timers), NULL);
  CHECK_EQ(uvite_hrtimer_start(timers, note_index, 0, 0), UV_EINVAL);
  finish_loop(LOOP);
  CHECK_NOTES("");
}

static void meddle(uvite_hrtimer_t* timer) {
  note_index(timer);
  CHECK_OK(uvite_hrtimer_stop(&timers[1]));
  uv_close(HANDLE(&timers[2]), NULL);
  start(0, note_index, 0, 0);
}

TEST(a_callback_may_stop_close_and_restart_timers_that_are_due) {
  init(4);
  for (int i = 0; i < 4; i++)
    start(i, i == 0 ? meddle : note_index, 0, 0);
  RUN_UNTIL(fired > 0);
  CHECK_NOTES("0 3");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("0");
  finish_loop(LOOP);
}

static void beat(uvite_hrtimer_t* timer) {
  check_time(timer);
  not_before[0] += 200 * US;
  CHECK_LE(uvite_hrtimer_get_due_in(timer), 200 * US);
  if (fired == 1) {
    /* Ten beats pass. One call makes up for them all. */
    uv_sleep(2);
    not_before[0] += 9 * 200 * US;
  } else if (fired == 20) {
    uv_close(HANDLE(timer), NULL);
  }
}

TEST(a_repeating_timer_skips_the_beats_that_it_missed) {
  init(1);
  start(0, beat, 100 * US, 200 * US);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(fired, 20);
  finish_loop(LOOP);
}

TEST(it_wakes_an_embedder_and_then_leaves_it_in_peace) {
  struct pollfd backend = {.fd = uv_backend_fd(LOOP), .events = POLLIN};
  init(2);
  start(1, note_index, 3600ull * 1000 * MS, 0);
  start(0, note_index, 5 * MS, 0);
  while (fired == 0) {
    SYS(poll(&backend, 1, uv_backend_timeout(LOOP)));
    uv_run(LOOP, UV_RUN_NOWAIT);
  }
  CHECK_NOTES("0");
  CHECK_EQ(uv_backend_timeout(LOOP), -1);
  CHECK_EQ(SYS(poll(&backend, 1, 0)), 0);
  finish_loop(LOOP);
}

static void run_in_the_child(void) {
  CHECK_OK(uv_loop_fork(LOOP));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("0");
  finish_loop(LOOP);
}

TEST(after_a_fork_each_process_has_its_own) {
  int descriptors = count_descriptors();
  init(1);
  start(0, note_index, 5 * MS, 0);
  in_child(run_in_the_child);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("0");
  finish_loop(LOOP);
  CHECK_EQ(count_descriptors(), descriptors);
}
