/* The loop: its life, phases, run modes, options and metrics. */
#include "test.h"

#include <pthread.h>

static uv_timer_t timer;
static uv_idle_t idle;
static uv_prepare_t prepare;
static uv_check_t check;
static uv_async_t async;

static void note_timer(uv_timer_t* handle) {
  note("timer");
}

static void note_idle(uv_idle_t* handle) {
  note("idle");
}

static void note_prepare(uv_prepare_t* handle) {
  note("prepare");
}

static void note_check(uv_check_t* handle) {
  note("check");
}

static void note_async(uv_async_t* handle) {
  note("poll");
}

static void start_timer(uv_timer_cb callback, uint64_t timeout) {
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_timer_start(&timer, callback, timeout, 0));
}

static void stop_loop(uv_handle_t* handle) {
  note("close");
  uv_stop(LOOP);
}

static void fill_every_phase(void) {
  static uv_timer_t closing;
  start_timer(note_timer, 0);
  CHECK_OK(uv_check_init(LOOP, &check));
  CHECK_OK(uv_check_start(&check, note_check));
  CHECK_OK(uv_prepare_init(LOOP, &prepare));
  CHECK_OK(uv_prepare_start(&prepare, note_prepare));
  CHECK_OK(uv_idle_init(LOOP, &idle));
  CHECK_OK(uv_idle_start(&idle, note_idle));
  CHECK_OK(uv_async_init(LOOP, &async, note_async));
  CHECK_OK(uv_async_send(&async));
  CHECK_OK(uv_timer_init(LOOP, &closing));
  uv_close(HANDLE(&closing), stop_loop);
}

TEST(the_default_mode_runs_timers_before_its_first_turn) {
  fill_every_phase();
  CHECK_NE(uv_run(LOOP, UV_RUN_DEFAULT), 0);
  CHECK_NOTES("timer idle prepare poll check close");
  finish_loop(LOOP);
}

TEST(a_single_turn_ends_with_timers) {
  fill_every_phase();
  CHECK_NE(uv_run(LOOP, UV_RUN_ONCE), 0);
  CHECK_NOTES("idle prepare poll check close timer");
  CHECK_NE(uv_run(LOOP, UV_RUN_NOWAIT), 0);
  CHECK_NOTES("idle prepare check");
  finish_loop(LOOP);
}

TEST(once_waits_for_a_timer_and_nowait_does_not) {
  start_timer(note_timer, 1000000);
  CHECK_NE(uv_run(LOOP, UV_RUN_NOWAIT), 0);
  CHECK_NOTES("");
  CHECK_OK(uv_timer_start(&timer, note_timer, 20, 0));
  CHECK_OK(uv_run(LOOP, UV_RUN_ONCE));
  CHECK_NOTES("timer");
  finish_loop(LOOP);
}

TEST(stop_before_run_skips_that_run_only) {
  start_timer(note_timer, 0);
  uv_stop(LOOP);
  CHECK_NE(uv_run(LOOP, UV_RUN_DEFAULT), 0);
  CHECK_NOTES("");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("timer");
  finish_loop(LOOP);
}

static void stop_in_prepare(uv_prepare_t* handle) {
  uv_stop(LOOP);
}

TEST(stop_finishes_the_turn_without_waiting) {
  CHECK_OK(uv_prepare_init(LOOP, &prepare));
  CHECK_OK(uv_prepare_start(&prepare, stop_in_prepare));
  CHECK_OK(uv_check_init(LOOP, &check));
  CHECK_OK(uv_check_start(&check, note_check));
  CHECK_NE(uv_run(LOOP, UV_RUN_DEFAULT), 0);
  CHECK_NOTES("check");
  finish_loop(LOOP);
}

TEST(a_dead_loop_runs_nothing_but_updates_its_clock) {
  start_timer(note_timer, 0);
  uv_unref(HANDLE(&timer));
  uint64_t before = uv_now(LOOP);
  uv_sleep(5);
  CHECK(!uv_loop_alive(LOOP));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uv_run(LOOP, UV_RUN_ONCE));
  CHECK_NOTES("");
  CHECK_GT(uv_now(LOOP), before);
  finish_loop(LOOP);
}

TEST(close_is_refused_while_a_handle_or_request_remains) {
  uv_work_t work;
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_EQ(uv_loop_close(LOOP), UV_EBUSY);
  uv_close(HANDLE(&timer), NULL);
  CHECK(uv_loop_alive(LOOP));
  CHECK_EQ(uv_loop_close(LOOP), UV_EBUSY);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uv_queue_work(LOOP, &work, empty_job, NULL));
  CHECK(uv_loop_alive(LOOP));
  CHECK_EQ(uv_loop_close(LOOP), UV_EBUSY);
  finish_loop(LOOP);
}

TEST(init_takes_dirty_memory_and_keeps_data) {
  uv_loop_t* loop = malloc(uv_loop_size());
  memset(loop, 0xa5, uv_loop_size());
  uv_loop_set_data(loop, &timer);
  CHECK_OK(uv_loop_init(loop));
  CHECK_PTR(uv_loop_get_data(loop), &timer);
  CHECK(!uv_loop_alive(loop));
  finish_loop(loop);
  CHECK_PTR(loop->data, &timer);
  free(loop);
}

TEST(the_default_loop_comes_back_after_it_is_closed) {
  for (int round = 0; round < 2; round++) {
    start_timer(note_timer, 0);
    CHECK_PTR(timer.loop, uv_default_loop());
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    CHECK_NOTES("timer");
    finish_loop(LOOP);
  }
}

TEST(new_and_delete_leave_no_descriptor) {
  uv_loop_delete(uv_loop_new());
  int before = count_descriptors();
  uv_loop_t* loop = uv_loop_new();
  CHECK(loop && is_open(uv_backend_fd(loop)));
  CHECK_OK(uv_run(loop, UV_RUN_DEFAULT));
  uv_loop_delete(loop);
  CHECK_EQ(count_descriptors(), before);
}

TEST(its_descriptors_are_closed_on_exec) {
  for (int inherited = 3; inherited < 64; inherited++)
    close(inherited);
  CHECK_OK(uv_async_init(LOOP, &async, NULL));
  CHECK_GE(uv_backend_fd(LOOP), 3);
  for (int descriptor = 3; is_open(descriptor); descriptor++)
    CHECK_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
  finish_loop(LOOP);
}

TEST(the_backend_timeout_is_zero_whenever_there_is_work) {
  CHECK_EQ(uv_backend_timeout(LOOP), 0);
  CHECK_OK(uv_async_init(LOOP, &async, NULL));
  run_turns(1);
  CHECK_EQ(uv_backend_timeout(LOOP), -1);
  start_timer(note_timer, 50000);
  uv_unref(HANDLE(&timer));
  CHECK_EQ(uv_backend_timeout(LOOP), 50000);
  CHECK_OK(uv_idle_init(LOOP, &idle));
  CHECK_OK(uv_idle_start(&idle, note_idle));
  CHECK_EQ(uv_backend_timeout(LOOP), 0);
  uv_close(HANDLE(&idle), NULL);
  CHECK_EQ(uv_backend_timeout(LOOP), 0);
  run_turns(1);
  CHECK_GT(uv_backend_timeout(LOOP), 0);
  uv_stop(LOOP);
  CHECK_EQ(uv_backend_timeout(LOOP), 0);
  run_turns(1);
  finish_loop(LOOP);
}

static void stop_and_note_timeout(uv_idle_t* handle) {
  CHECK_OK(uv_idle_stop(handle));
  note("%d", uv_backend_timeout(LOOP));
}

IMPROVEMENT(the_backend_timeout_counts_idle_handles_that_have_yet_to_run) {
  uv_idle_t first_to_run;
  CHECK_OK(uv_idle_init(LOOP, &idle));
  CHECK_OK(uv_idle_start(&idle, note_idle));
  run_turns(1);
  CHECK_OK(uv_idle_init(LOOP, &first_to_run));
  CHECK_OK(uv_idle_start(&first_to_run, stop_and_note_timeout));
  run_turns(1);
  CHECK_NOTES("idle 0 idle");
  finish_loop(LOOP);
}

TEST(configure_accepts_libuvs_options_only) {
  CHECK_OK(uv_loop_configure(LOOP, UV_LOOP_BLOCK_SIGNAL, SIGPROF));
  CHECK_EQ(uv_loop_configure(LOOP, UV_LOOP_BLOCK_SIGNAL, SIGINT), UV_EINVAL);
  CHECK_OK(uv_loop_configure(LOOP, UV_METRICS_IDLE_TIME));
  CHECK_OK(uv_loop_configure(LOOP, UV_LOOP_USE_IO_URING_SQPOLL));
  CHECK_EQ(uv_loop_configure(LOOP, (uv_loop_option)99), UV_ENOSYS);
  finish_loop(LOOP);
}

static void ignore(int number) {}

static void interrupt_often(void* thread) {
  for (int i = 0; i < 30; i++) {
    CHECK_OK(pthread_kill(*(pthread_t*)thread, SIGUSR1));
    uv_sleep(1);
  }
}

TEST(interrupted_waits_do_not_make_a_timer_early) {
  pthread_t self = pthread_self();
  uv_thread_t thread;
  signal(SIGUSR1, ignore);
  start_timer(note_timer, 50);
  CHECK_OK(uv_thread_create(&thread, interrupt_often, &self));
  uint64_t start = uv_now(LOOP);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_GE(uv_hrtime() / 1000000 - start, 50);
  CHECK_NOTES("timer");
  CHECK_OK(uv_thread_join(&thread));
  finish_loop(LOOP);
}

static void restart_with_a_wait(uv_prepare_t* handle) {
  uv_update_time(LOOP);
  CHECK_OK(uv_timer_start(&timer, note_timer, 200, 0));
  CHECK_OK(uv_prepare_stop(handle));
}

TEST(idle_time_is_counted_only_when_asked_for) {
  run_for(5);
  CHECK_EQ(uv_metrics_idle_time(LOOP), 0);
  uint64_t start = uv_hrtime();
  CHECK_OK(uv_loop_configure(LOOP, UV_METRICS_IDLE_TIME));
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_prepare_init(LOOP, &prepare));
  CHECK_OK(uv_prepare_start(&prepare, restart_with_a_wait));
  uv_sleep(20);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_GT(uv_metrics_idle_time(LOOP), 0);
  CHECK_LE(uv_metrics_idle_time(LOOP), uv_hrtime() - start - 20000000);
  finish_loop(LOOP);
}

static void on_writable(uv_poll_t* poll, int status, int events) {}

TEST(metrics_count_turns_and_events) {
  uv_metrics_t metrics;
  uv_poll_t poll;
  int ends[2];
  CHECK_OK(uv_loop_configure(LOOP, UV_METRICS_IDLE_TIME));
  CHECK_OK(uv_metrics_info(LOOP, &metrics));
  CHECK_EQ(metrics.loop_count + metrics.events + metrics.events_waiting, 0);
  SYS(pipe(ends));
  CHECK_OK(uv_poll_init(LOOP, &poll, ends[1]));
  CHECK_OK(uv_poll_start(&poll, UV_WRITABLE, on_writable));
  for (int i = 0; i < 3; i++)
    uv_run(LOOP, UV_RUN_ONCE);
  CHECK_OK(uv_metrics_info(LOOP, &metrics));
  CHECK_EQ(metrics.loop_count, 3);
  CHECK_EQ(metrics.events, 3);
  CHECK_EQ(metrics.events_waiting, 3);
  finish_loop(LOOP);
}
