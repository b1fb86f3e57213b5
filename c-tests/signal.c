/* Signal handles. */
#include "test.h"

#include <sys/wait.h>

static uv_signal_t signals[3];

static void note_signal(uv_signal_t* handle, int number) {
  note("%d:%s", (int)(handle - signals), number == SIGUSR1 ? "usr1" : "usr2");
}

static void start(int index, uv_signal_cb callback, int number) {
  CHECK_OK(uv_signal_init(LOOP, &signals[index]));
  CHECK_OK(uv_signal_start(&signals[index], callback, number));
}

static bool has_default_action(int number) {
  struct sigaction action;
  SYS(sigaction(number, NULL, &action));
  return action.sa_handler == SIG_DFL;
}

TEST(each_signal_reaches_each_of_its_handles) {
  start(0, note_signal, SIGUSR1);
  start(1, note_signal, SIGUSR1);
  start(2, note_signal, SIGUSR2);
  CHECK_EQ(signals[2].signum, SIGUSR2);
  raise(SIGUSR1);
  CHECK_NOTES("");
  uv_run(LOOP, UV_RUN_ONCE);
  CHECK_NOTES("0:usr1 1:usr1");
  raise(SIGUSR2);
  raise(SIGUSR2);
  uv_run(LOOP, UV_RUN_ONCE);
  CHECK_NOTES("2:usr2 2:usr2");
  finish_loop(LOOP);
}

TEST(signals_that_cannot_be_watched) {
  int numbers[] = {0, -1, SIGKILL, SIGSTOP, 32, 65, 1000};
  CHECK_OK(uv_signal_init(LOOP, signals));
  for (int i = 0; i < COUNT(numbers); i++) {
    CHECK_EQ(uv_signal_start(signals, note_signal, numbers[i]), UV_EINVAL);
    CHECK_EQ(uv_signal_start_oneshot(signals, note_signal, numbers[i]), UV_EINVAL);
    CHECK(!uv_is_active(HANDLE(signals)));
  }
  CHECK_OK(uv_signal_stop(signals));
  finish_loop(LOOP);
}

TEST(the_default_action_returns_when_the_last_handle_stops) {
  signal(SIGUSR1, SIG_IGN);
  start(0, note_signal, SIGUSR1);
  start(1, note_signal, SIGUSR1);
  CHECK_OK(uv_signal_stop(&signals[0]));
  CHECK_EQ(signals[0].signum, 0);
  CHECK(!has_default_action(SIGUSR1));
  uv_close(HANDLE(&signals[1]), NULL);
  CHECK(has_default_action(SIGUSR1));
  finish_loop(LOOP);
}

TEST(a_oneshot_handle_stops_after_one_signal) {
  CHECK_OK(uv_signal_init(LOOP, signals));
  CHECK_OK(uv_signal_start_oneshot(signals, note_signal, SIGUSR1));
  raise(SIGUSR1);
  CHECK(has_default_action(SIGUSR1));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("0:usr1");
  finish_loop(LOOP);
}

TEST(a_oneshot_handle_leaves_a_lasting_one_working) {
  CHECK_OK(uv_signal_init(LOOP, signals));
  CHECK_OK(uv_signal_start_oneshot(signals, note_signal, SIGUSR1));
  start(1, note_signal, SIGUSR1);
  raise(SIGUSR1);
  uv_run(LOOP, UV_RUN_ONCE);
  CHECK(noted("0:usr1") && noted("1:usr1"));
  take_notes();
  raise(SIGUSR1);
  uv_run(LOOP, UV_RUN_ONCE);
  CHECK_NOTES("1:usr1");
  finish_loop(LOOP);
}

TEST(a_restart_on_another_signal_drops_what_was_caught) {
  start(0, note_signal, SIGUSR1);
  raise(SIGUSR1);
  CHECK_OK(uv_signal_start(signals, note_signal, SIGUSR2));
  CHECK(has_default_action(SIGUSR1));
  raise(SIGUSR2);
  run_turns(2);
  CHECK_NOTES("0:usr2");
  finish_loop(LOOP);
}

static void close_both(uv_signal_t* handle, int number) {
  note_signal(handle, number);
  uv_close(HANDLE(&signals[0]), note_close);
  uv_close(HANDLE(&signals[1]), note_close);
}

TEST(handles_closed_with_signals_pending_hear_no_more) {
  start(0, close_both, SIGUSR1);
  start(1, close_both, SIGUSR1);
  for (int i = 0; i < 50; i++)
    raise(SIGUSR1);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("0:usr1 close close");
  finish_loop(LOOP);
}

static void raise_and_close(uv_signal_t* handle, int number) {
  raise(number);
  uv_close(HANDLE(handle), note_close);
}

IMPROVEMENT(a_pending_signal_does_not_put_off_the_close_callback) {
  start(0, raise_and_close, SIGUSR1);
  raise(SIGUSR1);
  run_turns(1);
  CHECK_NOTES("close");
  finish_loop(LOOP);
}

static int caught;

static void raise_another(uv_signal_t* handle, int number) {
  if (++caught < 1000)
    raise(number);
}

IMPROVEMENT(signals_raised_by_callbacks_wait_for_the_next_turn) {
  start(0, raise_another, SIGUSR1);
  for (int i = 0; i < 40; i++)
    raise(SIGUSR1);
  run_turns(1);
  CHECK_EQ(caught, 40);
  finish_loop(LOOP);
}

static void note_writable(uv_poll_t* poll, int status, int events) {
  note("writable");
}

TEST(signals_come_after_the_other_events_of_a_turn) {
  uv_poll_t poll;
  int ends[2];
  start(0, note_signal, SIGUSR1);
  run_turns(1);
  raise(SIGUSR1);
  SYS(pipe(ends));
  CHECK_OK(uv_poll_init(LOOP, &poll, ends[1]));
  CHECK_OK(uv_poll_start(&poll, UV_WRITABLE, note_writable));
  run_turns(1);
  CHECK_NOTES("writable 0:usr1");
  finish_loop(LOOP);
}

static void stop_watching(uv_signal_t* handle, int number) {
  CHECK_EQ(number, SIGRTMIN);
  CHECK_OK(uv_signal_stop(handle));
}

static void wait_for_a_signal(void* ready) {
  uv_loop_t loop;
  uv_signal_t handle;
  CHECK_OK(uv_loop_init(&loop));
  CHECK_OK(uv_signal_init(&loop, &handle));
  CHECK_OK(uv_signal_start(&handle, stop_watching, SIGRTMIN));
  uv_barrier_wait(ready);
  CHECK_OK(uv_run(&loop, UV_RUN_DEFAULT));
  finish_loop(&loop);
}

TEST(one_signal_reaches_the_loops_of_all_threads) {
  uv_thread_t threads[4];
  uv_barrier_t ready;
  CHECK_OK(uv_barrier_init(&ready, COUNT(threads) + 1));
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_create(&threads[i], wait_for_a_signal, &ready));
  uv_barrier_wait(&ready);
  CHECK_OK(uv_kill(getpid(), SIGRTMIN));
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_join(&threads[i]));
  uv_barrier_destroy(&ready);
}

static int burst_callbacks;

static void count_burst(uv_signal_t* handle, int number) {
  burst_callbacks++;
}

static void note_exit(uv_process_t* process, int64_t status, int signal) {
  note("exit");
}

IMPROVEMENT(a_burst_hides_neither_another_signal_nor_a_childs_exit) {
  uv_process_t child;
  siginfo_t details;
  char* arguments[] = {"true", NULL};
  uv_process_options_t options = {.exit_cb = note_exit, .file = "true", .args = arguments};
  start(0, count_burst, SIGUSR1);
  start(1, note_signal, SIGUSR2);
  for (int i = 0; i < 10000; i++)
    raise(SIGUSR1);
  raise(SIGUSR2);
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  SYS(TEMP_FAILURE_RETRY(waitid(P_PID, child.pid, &details, WEXITED | WNOWAIT)));
  RUN_UNTIL(burst_callbacks > 0 && noted("1:usr2") && noted("exit"));
  run_turns(10);
  CHECK_EQ(strlen(take_notes()), strlen("1:usr2 exit"));
  finish_loop(LOOP);
}
