/* Async handles. */
#include "test.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>

static uv_async_t asyncs[8];

static void note_async(uv_async_t* async) {
  note("%d", (int)(async - asyncs));
}

TEST(pending_handles_are_called_once_each_in_creation_order) {
  for (int i = 0; i < 8; i++)
    CHECK_OK(uv_async_init(LOOP, &asyncs[i], note_async));
  for (int round = 1; round <= 3; round++) {
    for (int i = 0; i < 16; i++)
      CHECK_OK(uv_async_send(&asyncs[(i * 3 + round) % 8]));
    CHECK_NOTES("");
    uv_run(LOOP, UV_RUN_ONCE);
    CHECK_NOTES("0 1 2 3 4 5 6 7");
  }
  finish_loop(LOOP);
}

enum { CROWD = 2000, CLOSER = 500, CLOSED = 1500 };
static uv_async_t crowd[CROWD];
static int crowd_calls[CROWD];
static int last_of_crowd;

static void on_crowd(uv_async_t* async) {
  int index = async - crowd;
  CHECK(index > last_of_crowd);
  last_of_crowd = index;
  crowd_calls[index]++;
  CHECK_OK(uv_async_send(async));
  if (index == CLOSER && !uv_is_closing(HANDLE(&crowd[CLOSED])))
    uv_close(HANDLE(&crowd[CLOSED]), NULL);
}

TEST(thousands_of_pending_handles_keep_their_order_while_they_send_and_close) {
  for (int i = 0; i < CROWD; i++)
    CHECK_OK(uv_async_init(LOOP, &crowd[i], on_crowd));
  for (int i = 0; i < CROWD; i++)
    CHECK_OK(uv_async_send(&crowd[i * 7 % CROWD]));
  for (int round = 1; round <= 3; round++) {
    last_of_crowd = -1;
    uv_run(LOOP, UV_RUN_NOWAIT);
    for (int i = 0; i < CROWD; i++)
      CHECK_EQ(crowd_calls[i], i == CLOSED ? 0 : round);
  }
  finish_loop(LOOP);
}

static void make_another(uv_async_t* async) {
  if (!asyncs[2].loop)
    CHECK_OK(uv_async_init(LOOP, &asyncs[2], note_async));
}

IMPROVEMENT(a_handle_made_in_a_callback_keeps_creation_order) {
  CHECK_OK(uv_async_init(LOOP, &asyncs[0], make_another));
  CHECK_OK(uv_async_init(LOOP, &asyncs[1], note_async));
  CHECK_OK(uv_async_send(&asyncs[0]));
  run_turns(1);
  CHECK_OK(uv_async_send(&asyncs[1]));
  CHECK_OK(uv_async_send(&asyncs[2]));
  run_turns(1);
  CHECK_NOTES("1 2");
  finish_loop(LOOP);
}

TEST(a_handle_with_no_callback_still_wakes_the_loop) {
  CHECK_OK(uv_async_init(LOOP, asyncs, NULL));
  CHECK_OK(uv_async_send(asyncs));
  CHECK_NE(uv_run(LOOP, UV_RUN_ONCE), 0);
  finish_loop(LOOP);
}

static void send_again(uv_async_t* async) {
  note_async(async);
  CHECK_OK(uv_async_send(async));
}

TEST(a_send_from_its_own_callback_waits_for_the_next_turn) {
  CHECK_OK(uv_async_init(LOOP, asyncs, send_again));
  CHECK_OK(uv_async_send(asyncs));
  for (int turn = 0; turn < 3; turn++) {
    uv_run(LOOP, UV_RUN_ONCE);
    CHECK_NOTES("0");
  }
  finish_loop(LOOP);
}

TEST(a_send_to_a_closing_handle_is_dropped) {
  CHECK_OK(uv_async_init(LOOP, asyncs, note_async));
  uv_close(HANDLE(asyncs), note_close);
  CHECK_OK(uv_async_send(asyncs));
  finish_loop(LOOP);
  CHECK_NOTES("close");
}

enum { SIGNAL_ROUNDS = 2000 };
static atomic_bool wants_signal = true;
static atomic_int signal_rounds;

/* For the first half the loop is kept busy with sends, and for the second it sleeps. */
static void keep_busy(uv_async_t* async) {
  if (signal_rounds < SIGNAL_ROUNDS / 2)
    uv_async_send(async);
}

static void send_from_handler(int number) {
  int saved = errno;
  errno = EDOM;
  if (atomic_exchange(&wants_signal, false))
    uv_async_send(&asyncs[0]);
  keep_busy(&asyncs[1]);
  CHECK_EQ(errno, EDOM);
  errno = saved;
}

static void count_round(uv_async_t* async) {
  signal_rounds++;
  wants_signal = true;
}

TEST(a_signal_handler_may_send_even_from_inside_another_send) {
  timer_t ticker;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
  struct itimerspec often = {.it_interval.tv_nsec = 100000, .it_value.tv_nsec = 100000};
  CHECK_OK(uv_async_init(LOOP, &asyncs[0], count_round));
  CHECK_OK(uv_async_init(LOOP, &asyncs[1], keep_busy));
  struct sigaction action = {.sa_handler = send_from_handler};
  SYS(sigaction(SIGUSR1, &action, NULL));
  SYS(timer_create(CLOCK_MONOTONIC, &event, &ticker));
  SYS(timer_settime(ticker, 0, &often, NULL));
  RUN_UNTIL(signal_rounds >= SIGNAL_ROUNDS);
  signal(SIGUSR1, SIG_IGN);
  finish_loop(LOOP);
}

static atomic_long sent;
static atomic_long seen;
static atomic_long send_returned;

static void dawdle(int steps) {
  for (volatile int step = 0; step < steps; step++) {
  }
}

static void see_what_was_sent(uv_async_t* async) {
  long value = sent;
  seen = value;
  /* The second send surely lands inside the first callback. */
  while (value == 1 && send_returned < 2)
    sched_yield();
  dawdle(value % 300);
}

/* Each send waits to be seen, so a single lost wake-up hangs the case. */
static void send_at_varied_moments(void* unused) {
  unsigned seed = 1;
  uint64_t end = uv_hrtime() + 700000000;
  for (long value = 1; value < 3 || uv_hrtime() < end; value++) {
    dawdle(rand_r(&seed) % (value % 2 ? 1000 : 40000));
    sent = value;
    CHECK_OK(uv_async_send(asyncs));
    send_returned = value;
    for (int tries = 0; seen != value; tries++) {
      if (tries > 200000)
        sched_yield();
    }
  }
  sent = -1;
  CHECK_OK(uv_async_send(asyncs));
}

TEST(no_wakeup_is_lost_during_the_callback_or_on_the_way_to_sleep) {
  uv_thread_t sender;
  CHECK_OK(uv_async_init(LOOP, asyncs, see_what_was_sent));
  CHECK_OK(uv_thread_create(&sender, send_at_varied_moments, NULL));
  RUN_UNTIL(seen == -1);
  CHECK_OK(uv_thread_join(&sender));
  finish_loop(LOOP);
}

static void send_once(void* async) {
  CHECK_OK(uv_async_send(async));
}

static void close_and_free(uv_async_t* async) {
  uv_close(HANDLE(async), (uv_close_cb)free);
}

TEST(handle_and_loop_may_be_freed_before_the_sender_returns) {
  for (int round = 0; round < 200; round++) {
    uv_thread_t sender;
    uv_loop_t* loop = uv_loop_new();
    uv_async_t* async = malloc(sizeof *async);
    CHECK_OK(uv_async_init(loop, async, close_and_free));
    CHECK_OK(uv_thread_create(&sender, send_once, async));
    CHECK_OK(uv_run(loop, UV_RUN_DEFAULT));
    uv_loop_delete(loop);
    CHECK_OK(uv_thread_join(&sender));
  }
}
