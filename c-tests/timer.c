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

TEST(getters_follow_start_stop_and_set_repeat) {
  init_timers(1);
  CHECK_EQ(uv_timer_get_repeat(timers), 0);
  CHECK_EQ(uv_timer_get_due_in(timers), 0);
  CHECK_OK(uv_timer_start(timers, never, 50000, 7));
  CHECK(uv_is_active(HANDLE(timers)));
  CHECK_EQ(uv_timer_get_repeat(timers), 7);
  uv_timer_set_repeat(timers, 90000);
  CHECK_EQ(uv_timer_get_repeat(timers), 90000);
  CHECK_EQ(uv_timer_get_due_in(timers), 50000);
  CHECK_OK(uv_timer_stop(timers));
  CHECK(!uv_is_active(HANDLE(timers)));
  CHECK_EQ(uv_timer_get_due_in(timers), 50000);
  CHECK_OK(uv_timer_again(timers));
  CHECK(uv_is_active(HANDLE(timers)));
  CHECK_EQ(uv_timer_get_due_in(timers), 90000);
  finish_loop(LOOP);
}

TEST(again_without_a_repeat_changes_nothing) {
  init_timers(1);
  CHECK_OK(uv_timer_start(timers, never, 50000, 0));
  CHECK_OK(uv_timer_again(timers));
  CHECK(uv_is_active(HANDLE(timers)));
  CHECK_EQ(uv_timer_get_due_in(timers), 50000);
  CHECK_OK(uv_timer_stop(timers));
  CHECK_OK(uv_timer_again(timers));
  CHECK(!uv_is_active(HANDLE(timers)));
  finish_loop(LOOP);
}

static void shorten_repeat(uv_timer_t* timer) {
  note("%d/%d", uv_is_active(HANDLE(timer)), (int)uv_timer_get_due_in(timer));
  if (uv_timer_get_repeat(timer) > 0)
    uv_timer_set_repeat(timer, uv_timer_get_repeat(timer) - 1);
}

TEST(a_repeating_timer_is_restarted_before_its_callback) {
  init_timers(1);
  CHECK_OK(uv_timer_start(timers, shorten_repeat, 0, 3));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("1/3 1/2 1/1 0/0");
  finish_loop(LOOP);
}

static void disturb_the_others(uv_timer_t* timer) {
  note_timer(timer);
  CHECK_OK(uv_timer_stop(&timers[1]));
  uv_close(HANDLE(&timers[2]), note_close);
  CHECK_OK(uv_timer_start(&timers[3], note_timer, 0, 0));
}

TEST(a_callback_stops_closes_and_restarts_timers_that_are_due) {
  init_timers(5);
  for (int i = 0; i < 5; i++)
    CHECK_OK(uv_timer_start(&timers[i], i == 0 ? disturb_the_others : note_timer, 0, 0));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("0 4 close 3");
  finish_loop(LOOP);
}

static void restart_at_once(uv_timer_t* timer) {
  note_timer(timer);
  CHECK_OK(uv_timer_start(timer, restart_at_once, 0, 0));
}

TEST(a_zero_timer_that_restarts_itself_fires_once_a_turn) {
  init_timers(1);
  CHECK_OK(uv_timer_start(timers, restart_at_once, 0, 0));
  run_turns(3);
  CHECK_NOTES("0 0 0");
  finish_loop(LOOP);
}

TEST(due_in_and_the_backend_timeout_are_exact_at_every_magnitude) {
  init_timers(1);
  CHECK_OK(uv_timer_start(timers, never, 100000, 0));
  run_turns(1);
  for (int bit = 1; bit < 64; bit++) {
    for (int offset = -1; offset <= 1; offset++) {
      uint64_t timeout = (1ull << bit) + offset;
      CHECK_OK(uv_timer_start(timers, never, timeout, 0));
      CHECK_EQ(uv_timer_get_due_in(timers), timeout);
      CHECK_EQ(uv_backend_timeout(LOOP), timeout > INT_MAX ? INT_MAX : timeout);
    }
  }
  finish_loop(LOOP);
}

static void stop_loop(uv_timer_t* timer) {
  uv_stop(timer->loop);
}

TEST(huge_timeouts_neither_wrap_nor_fire_early) {
  init_timers(66);
  for (int bit = 16; bit < 64; bit++)
    CHECK_OK(uv_timer_start(&timers[bit], never, (1ull << bit) + 5, 0));
  CHECK_OK(uv_timer_start(&timers[64], never, UINT64_MAX, 0));
  CHECK_OK(uv_timer_start(&timers[65], never, UINT64_MAX - 1, 0));
  CHECK_EQ(uv_timer_get_due_in(&timers[64]), UINT64_MAX - uv_now(LOOP));
  CHECK_OK(uv_timer_start(timers, stop_loop, 150, UINT64_MAX));
  CHECK_NE(uv_run(LOOP, UV_RUN_DEFAULT), 0);
  CHECK_GT(uv_timer_get_due_in(timers), 1ull << 63);
  finish_loop(LOOP);
}

static uint64_t shared_deadline;
static int started;
static int fired;

static void fire_in_turn(uv_timer_t* timer) {
  CHECK_GE(uv_now(LOOP), shared_deadline);
  fired++;
  CHECK_EQ(timer - timers, fired % started);
}

/* Adds two timers, then restarts the first of all, which sends it to the back. */
static void add_timers(uv_timer_t* feeder) {
  if (uv_now(LOOP) >= shared_deadline) {
    CHECK_OK(uv_timer_stop(feeder));
    return;
  }
  uint64_t remaining = shared_deadline - uv_now(LOOP);
  for (int i = 0; i < 2; i++)
    CHECK_OK(uv_timer_start(&timers[started++], fire_in_turn, remaining, 0));
  CHECK_OK(uv_timer_start(timers, fire_in_turn, remaining, 0));
}

TEST(one_deadline_set_at_different_times_keeps_start_order) {
  uv_timer_t feeder;
  init_timers(COUNT(timers));
  shared_deadline = uv_now(LOOP) + 600;
  CHECK_OK(uv_timer_init(LOOP, &feeder));
  CHECK_OK(uv_timer_start(&feeder, add_timers, 4, 4));
  add_timers(&feeder);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(fired, started);
  finish_loop(LOOP);
}

TEST(the_clock_stands_still_until_it_is_updated) {
  init_timers(1);
  uint64_t before = uv_now(LOOP);
  CHECK_OK(uv_timer_start(timers, note_timer, 5, 0));
  uv_sleep(10);
  CHECK_EQ(uv_now(LOOP), before);
  CHECK_EQ(uv_timer_get_due_in(timers), 5);
  uv_update_time(LOOP);
  CHECK_GE(uv_now(LOOP), before + 9);
  CHECK_LE(uv_now(LOOP), uv_hrtime() / 1000000);
  CHECK_EQ(uv_timer_get_due_in(timers), 0);
  CHECK_OK(uv_run(LOOP, UV_RUN_NOWAIT));
  CHECK_NOTES("0");
  finish_loop(LOOP);
}
