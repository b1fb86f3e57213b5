/* Signal handles: order, restarts, bursts, and signals that race with other threads. */
#include "test.h"

#include <stdatomic.h>

static uv_signal_t signals[9];
static int callbacks;

static void note_index(uv_signal_t* handle, int number) {
  note("%d", (int)(handle - signals));
}

static void count_callback(uv_signal_t* handle, int number) {
  callbacks++;
}

static void start(int index, uv_signal_cb callback, int number) {
  CHECK_OK(uv_signal_init(LOOP, &signals[index]));
  CHECK_OK(uv_signal_start(&signals[index], callback, number));
}

TEST(handles_are_called_by_address_with_oneshots_last) {
  CHECK_OK(uv_signal_init(LOOP, signals));
  CHECK_OK(uv_signal_start_oneshot(signals, note_index, SIGUSR1));
  for (int i = 1; i < COUNT(signals); i++)
    start(i * 5 % COUNT(signals), note_index, SIGUSR1);
  raise(SIGUSR1);
  run_turns(1);
  CHECK_NOTES("1 2 3 4 5 6 7 8 0");
  finish_loop(LOOP);
}

TEST(different_signals_keep_their_order_of_arrival) {
  int numbers[] = {SIGHUP, SIGUSR1, SIGUSR2};
  for (int i = 0; i < COUNT(numbers); i++)
    start(i, note_index, numbers[i]);
  for (const char* index = "20110"; *index; index++)
    raise(numbers[*index - '0']);
  run_turns(1);
  CHECK_NOTES("2 0 1 1 0");
  finish_loop(LOOP);
}

TEST(a_handle_hears_only_what_was_caught_while_it_was_started) {
  start(0, count_callback, SIGUSR1);
  raise(SIGUSR1);
  start(1, note_index, SIGUSR1);
  raise(SIGUSR1);
  CHECK_OK(uv_signal_stop(&signals[1]));
  raise(SIGUSR1);
  CHECK_OK(uv_signal_start(&signals[1], note_index, SIGUSR1));
  run_turns(2);
  CHECK_EQ(callbacks, 3);
  CHECK_NOTES("1");
  finish_loop(LOOP);
}

static void restart(uv_signal_t* handle, int number) {
  callbacks++;
  CHECK_OK(uv_signal_stop(handle));
  CHECK_OK(uv_signal_start(handle, restart, number));
}

TEST(a_restart_in_the_callback_loses_nothing) {
  start(0, restart, SIGUSR1);
  for (int i = 0; i < 5; i++)
    raise(SIGUSR1);
  run_turns(2);
  CHECK_EQ(callbacks, 5);
  finish_loop(LOOP);
}

IMPROVEMENT(every_signal_of_a_burst_is_counted) {
  start(0, count_callback, SIGUSR1);
  for (int i = 0; i < 10000; i++)
    raise(SIGUSR1);
  run_turns(1);
  CHECK_EQ(callbacks, 10000);
  finish_loop(LOOP);
}

IMPROVEMENT(a_handle_that_was_oneshot_can_be_started_to_last) {
  CHECK_OK(uv_signal_init(LOOP, signals));
  CHECK_OK(uv_signal_start_oneshot(signals, count_callback, SIGUSR1));
  CHECK_OK(uv_signal_stop(signals));
  CHECK_OK(uv_signal_start(signals, count_callback, SIGUSR1));
  raise(SIGUSR1);
  run_turns(1);
  CHECK(uv_is_active(HANDLE(signals)));
  finish_loop(LOOP);
}

IMPROVEMENT(a_oneshot_works_when_started_after_another_was_used_up) {
  for (int i = 0; i < 2; i++) {
    CHECK_OK(uv_signal_init(LOOP, &signals[i]));
    CHECK_OK(uv_signal_start_oneshot(&signals[i], note_index, SIGWINCH));
    raise(SIGWINCH);
  }
  run_turns(1);
  CHECK_NOTES("0 1");
  finish_loop(LOOP);
}

static atomic_int busy_threads = 2;

static void make_and_free_loops(void* unused) {
  for (int i = 0; i < 300; i++) {
    uv_signal_t handle;
    uv_loop_t* loop = malloc(sizeof(*loop));
    CHECK_OK(uv_loop_init(loop));
    CHECK_OK(uv_signal_init(loop, &handle));
    CHECK_OK(uv_signal_start(&handle, note_index, SIGUSR1));
    finish_loop(loop);
    memset(loop, 0xff, sizeof(*loop));
    free(loop);
  }
  busy_threads--;
}

TEST(loops_come_and_go_while_signals_arrive) {
  uv_thread_t threads[2];
  int raised = 0;
  start(0, count_callback, SIGUSR1);
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_create(&threads[i], make_and_free_loops, NULL));
  for (; busy_threads > 0; raised++) {
    raise(SIGUSR1);
    run_turns(1);
  }
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_join(&threads[i]));
  CHECK_EQ(callbacks, raised);
  CHECK_NOTES("");
  finish_loop(LOOP);
}

static uint64_t turn_of_input;
static uint64_t turn_of_signal;

static uint64_t current_turn(void) {
  uv_metrics_t metrics;
  CHECK_OK(uv_metrics_info(LOOP, &metrics));
  return metrics.loop_count;
}

static void record_input(uv_poll_t* handle, int status, int events) {
  turn_of_input = current_turn();
  CHECK_OK(uv_poll_stop(handle));
}

static void record_signal(uv_signal_t* handle, int number) {
  turn_of_signal = current_turn();
}

static void signal_and_then_write(void* fd) {
  sigset_t all;
  sigfillset(&all);
  CHECK_OK(pthread_sigmask(SIG_BLOCK, &all, NULL));
  wait_until_other_threads_sleep();
  SYS(kill(getpid(), SIGPROF));
  SYS(write(*(int*)fd, "x", 1));
}

/* That turn is what reads the end of a child's output before its exit is reported. The signal is
 * blocked while the loop waits, so its handler runs just as the wait returns. */
TEST(a_signal_that_comes_as_a_wait_ends_follows_its_events_by_a_turn) {
  uv_signal_t signal;
  uv_poll_t input;
  uv_thread_t thread;
  int ends[2];
  needs_real_kernel("an emulator keeps signal masks of its own");
  needs_no_sanitizer("a sanitizer puts off signal handlers");
  SYS(pipe(ends));
  CHECK_OK(uv_loop_configure(LOOP, UV_LOOP_BLOCK_SIGNAL, SIGPROF));
  CHECK_OK(uv_signal_init(LOOP, &signal));
  CHECK_OK(uv_signal_start_oneshot(&signal, record_signal, SIGPROF));
  CHECK_OK(uv_poll_init(LOOP, &input, ends[0]));
  CHECK_OK(uv_poll_start(&input, UV_READABLE, record_input));
  CHECK_OK(uv_thread_create(&thread, signal_and_then_write, &ends[1]));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uv_thread_join(&thread));
  CHECK_EQ(turn_of_signal, turn_of_input + 1);
  finish_loop(LOOP);
}
