/* Timers with random timeouts. The argument is how many a loop has. */
#include "bench.h"

enum { BATCH = 1000, MINUTE_MS = 60 * 1000 };

static long fired;

static void on_timer(uv_timer_t* timer) {
  (void)timer;
  fired++;
}

static void start_within(uv_timer_t* timer, uint32_t longest_ms) {
  OK(uv_timer_start(timer, on_timer, 1 + random_below(longest_ms), 0));
}

static uv_timer_t* running_timers(long size) {
  uv_timer_t* timers = zeroed(size, sizeof *timers);
  for (long i = 0; i < size; i++) {
    OK(uv_timer_init(uv_default_loop(), &timers[i]));
    start_within(&timers[i], MINUTE_MS);
  }
  return timers;
}

/* An operation starts one timer and stops it; all are started, then all stopped. */
static void start_and_stop(long size) {
  uv_timer_t* timers = running_timers(size);
  for (;;) {
    for (long i = 0; i < size; i++)
      OK(uv_timer_stop(&timers[i]));
    for (long i = 0; i < size; i++)
      start_within(&timers[i], MINUTE_MS);
    count(size);
  }
}

/* Any timer may be next, as when traffic puts off a connection's timeout. */
static void restart(long size) {
  uv_timer_t* timers = running_timers(size);
  for (;;) {
    for (int i = 0; i < BATCH; i++)
      start_within(&timers[random_below(size)], MINUTE_MS);
    /* Asking when the next is due makes a queue do any work it has put off. */
    OK(uv_backend_timeout(uv_default_loop()));
    count(BATCH);
  }
}

/* An embedder asks for the timeout in each turn, and the timer put off is mostly the earliest. */
static void embedded(long size) {
  uv_timer_t* timers = running_timers(size);
  uv_run(uv_default_loop(), UV_RUN_NOWAIT);
  for (long i = 0;; i++, count(1)) {
    uint64_t timeout = MINUTE_MS + i / 64 + random_below(50);
    OK(uv_timer_start(&timers[i % size], on_timer, timeout, 0));
    OK(uv_backend_timeout(uv_default_loop()));
  }
}

/* Sleeping instead would leave the processor cold for the short burst that follows. */
static void let_time_pass(uint32_t milliseconds) {
  pause_clocks();
  compute_for(milliseconds * UINT64_C(1000000));
  resume_clocks();
}

/* An operation starts one timer and has it fire. Small sizes use many loops, so
 * that a batch takes much longer than stopping and starting the clocks. */
static void fire(long size) {
  long loop_count = size < BATCH ? BATCH / size : 1;
  long total = loop_count * size;
  uint32_t longest_ms = size > BATCH ? 100 : 10;
  uv_loop_t* loops = zeroed(loop_count, sizeof *loops);
  uv_timer_t* timers = zeroed(total, sizeof *timers);
  for (long i = 0; i < loop_count; i++)
    OK(uv_loop_init(&loops[i]));
  for (long i = 0; i < total; i++)
    OK(uv_timer_init(&loops[i / size], &timers[i]));

  for (;;) {
    fired = 0;
    for (long i = 0; i < total; i++)
      start_within(&timers[i], longest_ms);
    let_time_pass(longest_ms + 1);
    for (long i = 0; i < loop_count; i++)
      uv_run(&loops[i], UV_RUN_DEFAULT);
    REQUIRE(fired == total);
    count(total);
  }
}

/* With no delay, one loop will do. */
static void fire_at_once(long size) {
  uv_timer_t* timers = running_timers(size);
  for (;;) {
    fired = 0;
    for (long i = 0; i < size; i++)
      OK(uv_timer_start(&timers[i], on_timer, 0, 0));
    run_default_loop();
    REQUIRE(fired == size);
    count(size);
  }
}

ROW("timer/start-stop/10", start_and_stop, 10)
ROW("timer/start-stop/1000", start_and_stop, 1000)
ROW("timer/start-stop/1000000", start_and_stop, 1000000)
ROW("timer/restart/10", restart, 10)
ROW("timer/restart/1000", restart, 1000)
ROW("timer/restart/1000000", restart, 1000000)
ROW("timer/fire/10", fire, 10)
ROW("timer/fire-at-once/10", fire_at_once, 10)
ROW("timer/fire/1000", fire, 1000)
ROW("timer/fire/1000000", fire, 1000000)
ROW("sweep/backend-timeout", embedded, 10000)
ROW("sweep/backend-timeout/1", embedded, 1)
