/* Loops and the pool across fork. */
#include "test.h"

static uv_async_t async;
static uv_timer_t timer;
static uv_poll_t poll;
static int ends[2];

static void send_async(uv_work_t* work) {
  CHECK_OK(uv_async_send(&async));
}

static void after_work(uv_work_t* work, int status) {
  note("work");
}

static void on_async(uv_async_t* handle) {
  note("async");
}

static void on_timer(uv_timer_t* handle) {
  SYS(write(ends[1], "x", 1));
}

static void on_readable(uv_poll_t* handle, int status, int events) {
  char byte;
  CHECK_EQ(read(ends[0], &byte, 1), 1);
  note("poll");
}

static void after_stat(uv_fs_t* request) {
  CHECK_OK(request->result);
  uv_fs_req_cleanup(request);
  note("stat");
}

static void use_everything(void) {
  uv_work_t work;
  uv_fs_t stat;
  CHECK_OK(uv_queue_work(LOOP, &work, send_async, after_work));
  CHECK_OK(uv_fs_stat(LOOP, &stat, ".", after_stat));
  RUN_UNTIL(noted("work") && noted("async") && noted("poll") && noted("stat"));
  take_notes();
}

static void use_everything_after_fork(void) {
  CHECK_OK(uv_loop_fork(LOOP));
  use_everything();
  CHECK_OK(uv_poll_stop(&poll));
}

TEST(parent_and_child_both_keep_working_even_if_the_workers_were_awake) {
  needs_real_kernel("an emulator cannot start threads after a threaded fork");
  needs_no_sanitizer("a sanitizer cannot start threads after a threaded fork");
  SYS(pipe(ends));
  CHECK_OK(uv_async_init(LOOP, &async, on_async));
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_poll_init(LOOP, &poll, ends[0]));
  CHECK_OK(uv_poll_start(&poll, UV_READABLE, on_readable));
  for (int round = 0; round < 20; round++) {
    CHECK_OK(uv_timer_start(&timer, on_timer, 2, 0));
    if (round % 2)
      CHECK_OK(uv_async_send(&async));
    in_child(use_everything_after_fork);
    use_everything();
  }
  finish_loop(LOOP);
}

static void on_signal(uv_signal_t* handle, int number) {
  note("signal");
}

static void catch_a_signal_after_fork(void) {
  CHECK_OK(uv_loop_fork(LOOP));
  raise(SIGUSR1);
  RUN_UNTIL(noted("signal"));
  raise(SIGUSR1);
}

TEST(a_childs_signals_stay_in_the_child) {
  uv_signal_t handle;
  CHECK_OK(uv_signal_init(LOOP, &handle));
  CHECK_OK(uv_signal_start(&handle, on_signal, SIGUSR1));
  in_child(catch_a_signal_after_fork);
  run_turns(2);
  CHECK_NOTES("");
  raise(SIGUSR1);
  RUN_UNTIL(noted("signal"));
  finish_loop(LOOP);
}

static void on_change(uv_fs_event_t* handle, const char* name, int events, int status) {
  note("%s", name);
}

static void see_a_change_after_fork(void) {
  CHECK_OK(uv_loop_fork(LOOP));
  SYS(mkdir("made", 0700));
  RUN_UNTIL(noted("made"));
  finish_loop(LOOP);
}

TEST(both_processes_keep_their_file_watchers) {
  uv_fs_event_t watcher;
  CHECK_OK(uv_fs_event_init(LOOP, &watcher));
  CHECK_OK(uv_fs_event_start(&watcher, on_change, ".", 0));
  in_child(see_a_change_after_fork);
  RUN_UNTIL(noted("made"));
  finish_loop(LOOP);
}

static void exit_normally(void) {
  exit(0);
}

IMPROVEMENT(a_child_can_exit_after_its_parent_used_the_pool) {
  needs_no_sanitizer("a leak check does not work after a threaded fork");
  uv_work_t work;
  CHECK_OK(uv_queue_work(LOOP, &work, empty_job, NULL));
  finish_loop(LOOP);
  wait_until_other_threads_sleep();
  in_child(exit_normally);
}
