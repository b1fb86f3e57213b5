/* Poll handles. */
#include "test.h"

#include <poll.h>
#include <setjmp.h>
#include <sys/epoll.h>

static uv_poll_t polls[40];
static int ends[2];

static void note_events(uv_poll_t* poll, int status, int events) {
  note("%s:%s%s%s%s", status_name(status), events & UV_READABLE ? "r" : "",
       events & UV_WRITABLE ? "w" : "", events & UV_DISCONNECT ? "d" : "",
       events & UV_PRIORITIZED ? "p" : "");
}

static void poll_a_socket(int events, uv_poll_cb callback) {
  SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  CHECK_OK(uv_poll_init_socket(LOOP, polls, ends[0]));
  CHECK_OK(uv_poll_start(polls, events, callback));
}

TEST(events_repeat_while_they_hold_and_follow_the_mask) {
  poll_a_socket(UV_READABLE, note_events);
  CHECK(fcntl(ends[0], F_GETFL) & O_NONBLOCK);
  CHECK_EQ(descriptor_of(polls), ends[0]);
  run_turns(1);
  CHECK_NOTES("");
  SYS(write(ends[1], "x", 1));
  run_turns(2);
  CHECK_NOTES("ok:r ok:r");
  CHECK_OK(uv_poll_start(polls, UV_WRITABLE, note_events));
  run_turns(1);
  CHECK_OK(uv_poll_start(polls, UV_READABLE | UV_WRITABLE, note_events));
  run_turns(1);
  CHECK_NOTES("ok:w ok:rw");
  CHECK_OK(uv_poll_start(polls, 0, note_events));
  CHECK(!uv_is_active(HANDLE(polls)));
  finish_loop(LOOP);
  CHECK(is_open(ends[0]));
}

TEST(disconnect) {
  poll_a_socket(UV_DISCONNECT, note_events);
  SYS(write(ends[1], "x", 1));
  run_turns(1);
  CHECK_NOTES("");
  SYS(shutdown(ends[1], SHUT_WR));
  run_turns(1);
  CHECK_NOTES("ok:d");
  finish_loop(LOOP);
}

TEST(urgent_data_is_prioritized) {
  uv_tcp_t one;
  uv_tcp_t other;
  tcp_pair(&one, &other);
  CHECK_OK(uv_poll_init(LOOP, polls, SYS(dup(descriptor_of(&one)))));
  CHECK_OK(uv_poll_start(polls, UV_PRIORITIZED, note_events));
  SYS(send(descriptor_of(&other), "!", 1, MSG_OOB));
  uv_run(LOOP, UV_RUN_ONCE);
  CHECK_NOTES("ok:p");
  finish_loop(LOOP);
}

TEST(a_hang_up_shows_as_the_events_asked_for) {
  SYS(pipe(ends));
  CHECK_OK(uv_poll_init(LOOP, polls, ends[0]));
  CHECK_OK(uv_poll_start(polls, UV_READABLE, note_events));
  close(ends[1]);
  run_turns(1);
  CHECK_NOTES("ok:r");
  finish_loop(LOOP);
}

TEST(an_error_stops_the_handle) {
  SYS(pipe(ends));
  CHECK_OK(uv_poll_init(LOOP, polls, ends[1]));
  CHECK_OK(uv_poll_start(polls, UV_WRITABLE, note_events));
  close(ends[0]);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("EBADF:");
  finish_loop(LOOP);
}

TEST(descriptors_that_cannot_be_polled) {
  write_file("plain", "");
  CHECK_EQ(uv_poll_init(LOOP, polls, SYS(open("plain", O_RDONLY))), UV_EPERM);
  CHECK_EQ(uv_poll_init(LOOP, polls, 900), UV_EBADF);
  CHECK_EQ(uv_poll_init(LOOP, polls, -1), UV_EBADF);
  CHECK_OK(uv_loop_close(LOOP));
}

TEST(a_descriptor_has_one_active_handle_at_a_time) {
  poll_a_socket(0, note_events);
  CHECK_OK(uv_poll_init(LOOP, &polls[1], ends[0]));
  CHECK_OK(uv_poll_start(&polls[0], UV_WRITABLE, note_events));
  CHECK_EQ(uv_poll_start(&polls[1], UV_WRITABLE, note_events), UV_EEXIST);
  CHECK_EQ(uv_poll_init(LOOP, &polls[2], ends[0]), UV_EEXIST);
  CHECK_OK(uv_poll_stop(&polls[0]));
  CHECK_OK(uv_poll_start(&polls[1], UV_WRITABLE, note_events));
  run_turns(1);
  CHECK_NOTES("ok:w");
  finish_loop(LOOP);
}

static void want_reads_instead(uv_poll_t* poll, int status, int events) {
  note_events(poll, status, events);
  for (int i = 0; i < 2; i++) {
    CHECK_OK(uv_poll_stop(&polls[i]));
    CHECK_OK(uv_poll_start(&polls[i], UV_READABLE, note_events));
  }
}

TEST(a_restart_drops_an_event_that_was_already_fetched) {
  poll_a_socket(UV_WRITABLE, want_reads_instead);
  CHECK_OK(uv_poll_init(LOOP, &polls[1], ends[1]));
  CHECK_OK(uv_poll_start(&polls[1], UV_WRITABLE, want_reads_instead));
  run_turns(3);
  CHECK_NOTES("ok:w");
  finish_loop(LOOP);
}

static void take_one_byte(uv_poll_t* poll, int status, int events) {
  char byte;
  CHECK_OK(status);
  CHECK_EQ(read(descriptor_of(poll), &byte, 1), 1);
  note("%c", byte);
}

TEST(a_reused_descriptor_number_reports_the_new_file_only) {
  enum { NUMBER = 200 };
  int old_writer = -1;
  for (int i = 0; i < COUNT(polls); i++) {
    bool old_file_stays_open = i % 2 == 0;
    SYS(pipe(ends));
    SYS(dup2(ends[0], NUMBER));
    if (!old_file_stays_open)
      close(ends[0]);
    CHECK_OK(uv_poll_init(LOOP, &polls[i], NUMBER));
    CHECK_OK(uv_poll_start(&polls[i], UV_READABLE, take_one_byte));
    if (old_writer >= 0)
      SYS(write(old_writer, "o", 1));
    run_turns(1);
    CHECK_NOTES("");
    SYS(write(ends[1], "n", 1));
    uv_run(LOOP, UV_RUN_ONCE);
    CHECK_NOTES("n");
    if (i & 2)
      CHECK_OK(uv_poll_stop(&polls[i]));
    else
      uv_close(HANDLE(&polls[i]), NULL);
    close(NUMBER);
    old_writer = old_file_stays_open ? ends[1] : -1;
  }
  finish_loop(LOOP);
}

TEST(a_stopped_handle_does_not_wake_the_loop_after_its_descriptor_is_closed) {
  poll_a_socket(UV_WRITABLE, note_events);
  run_turns(1);
  SYS(dup(ends[0]));
  CHECK_OK(uv_poll_stop(polls));
  close(ends[0]);
  CHECK_LE(run_for(30), 3);
  CHECK_NOTES("ok:w");
  finish_loop(LOOP);
}

TEST(a_hang_up_does_not_keep_waking_the_embedder_of_a_stopped_handle) {
  struct pollfd backend = {.fd = uv_backend_fd(LOOP), .events = POLLIN};
  poll_a_socket(UV_WRITABLE, note_events);
  run_turns(1);
  SYS(dup(ends[0]));
  CHECK_OK(uv_poll_stop(polls));
  close(ends[0]);
  close(ends[1]);
  run_turns(1);
  CHECK_EQ(poll(&backend, 1, 0), 0);
  CHECK_NOTES("ok:w");
  finish_loop(LOOP);
}

TEST(a_hang_up_while_stopped_is_reported_after_the_next_start) {
  poll_a_socket(UV_READABLE, note_events);
  run_turns(1);
  CHECK_OK(uv_poll_stop(polls));
  close(ends[1]);
  run_for(5);
  CHECK_NOTES("");
  CHECK_OK(uv_poll_start(polls, UV_READABLE, note_events));
  run_turns(2);
  CHECK_NOTES("ok:r ok:r");
  finish_loop(LOOP);
}

TEST(a_start_after_a_stop_takes_up_the_file_that_now_has_the_number) {
  int next[2];
  poll_a_socket(UV_READABLE, take_one_byte);
  run_turns(1);
  CHECK_OK(uv_poll_stop(polls));
  SYS(dup(ends[0]));
  SYS(pipe(next));
  SYS(dup2(next[0], ends[0]));
  CHECK_OK(uv_poll_start(polls, UV_READABLE, take_one_byte));
  SYS(write(ends[1], "o", 1));
  SYS(write(next[1], "n", 1));
  run_turns(2);
  CHECK_NOTES("n");
  finish_loop(LOOP);
}

/* From then on the handle is registered for one event at a time. */
static void poll_a_socket_twice(uv_poll_t* poll, int events, uv_poll_cb callback) {
  SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  CHECK_OK(uv_poll_init(LOOP, poll, ends[0]));
  CHECK_OK(uv_poll_start(poll, UV_PRIORITIZED, callback));
  run_turns(1);
  CHECK_OK(uv_poll_stop(poll));
  CHECK_OK(uv_poll_start(poll, events, callback));
}

TEST(an_embedder_hears_each_event_of_a_handle_that_was_once_stopped) {
  poll_a_socket_twice(polls, UV_READABLE, take_one_byte);
  SYS(write(ends[1], "a", 1));
  run_turns(1);
  struct pollfd backend = {.fd = uv_backend_fd(LOOP), .events = POLLIN};
  CHECK_EQ(poll(&backend, 1, 0), 0);
  SYS(write(ends[1], "b", 1));
  CHECK_EQ(poll(&backend, 1, 0), 1);
  run_turns(1);
  CHECK_NOTES("a b");
  finish_loop(LOOP);
}

TEST(an_embedder_may_take_events_from_the_backend_itself) {
  struct epoll_event taken;
  poll_a_socket_twice(polls, UV_READABLE, take_one_byte);
  run_turns(1);
  for (const char* byte = "abc"; *byte; byte++) {
    SYS(write(ends[1], byte, 1));
    CHECK_EQ(epoll_wait(uv_backend_fd(LOOP), &taken, 1, 0), 1);
    run_turns(1);
    CHECK_EQ(take_notes()[0], *byte);
    CHECK_OK(uv_poll_stop(polls));
    CHECK_OK(uv_poll_start(polls, UV_READABLE, take_one_byte));
    run_turns(1);
  }
  finish_loop(LOOP);
}

static jmp_buf outside;

static void jump_outside(uv_poll_t* poll, int status, int events) {
  static int jumps;
  if (jumps++ == 0)
    longjmp(outside, 1);
  note("%d", (int)(poll - polls));
}

TEST(a_callback_that_never_returns_costs_no_handle_its_events) {
  poll_a_socket_twice(&polls[0], UV_READABLE, jump_outside);
  int first_writer = ends[1];
  poll_a_socket_twice(&polls[1], UV_READABLE, jump_outside);
  SYS(write(first_writer, "x", 1));
  SYS(write(ends[1], "x", 1));
  if (setjmp(outside) == 0)
    run_turns(1);
  run_turns(1);
  CHECK(noted("0") && noted("1"));
  finish_loop(LOOP);
}

static bool is_owed[COUNT(polls)];
static int turns_left;

static void stop_or_start_some(uv_poll_t* poll, int status, int events) {
  CHECK(status == 0 && events == UV_WRITABLE && uv_is_active(HANDLE(poll)));
  is_owed[poll - polls] = false;
  uv_poll_t* chosen = rand() % 8 > 0 ? poll : &polls[rand() % COUNT(polls)];
  if (rand() % 16 > 0)
    CHECK_OK(uv_poll_stop(chosen));
  if (rand() % 4 > 0)
    CHECK_OK(uv_poll_start(chosen, UV_WRITABLE, stop_or_start_some));
  is_owed[chosen - polls] = false;
}

static void check_the_turn(uv_check_t* check) {
  for (int i = 0; i < COUNT(polls); i++) {
    CHECK(!is_owed[i]);
    if (rand() % 2)
      CHECK_OK(uv_poll_start(&polls[i], UV_WRITABLE, stop_or_start_some));
    is_owed[i] = uv_is_active(HANDLE(&polls[i]));
  }
  if (--turns_left == 0)
    uv_stop(LOOP);
}

TEST(ready_handles_are_called_in_every_turn_however_they_stop_and_start) {
  uv_check_t check;
  CHECK_OK(uv_check_init(LOOP, &check));
  CHECK_OK(uv_check_start(&check, check_the_turn));
  for (int i = 0; i < COUNT(polls); i++) {
    SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    CHECK_OK(uv_poll_init(LOOP, &polls[i], ends[0]));
  }
  CHECK_OK(uv_poll_start(polls, UV_WRITABLE, stop_or_start_some));
  turns_left = 200;
  uv_run(LOOP, UV_RUN_DEFAULT);
  CHECK_EQ(turns_left, 0);
  finish_loop(LOOP);
}

TEST(closing_a_stopped_handle_leaves_nothing_in_the_backend) {
  poll_a_socket(UV_READABLE, note_events);
  run_turns(1);
  CHECK_OK(uv_poll_stop(polls));
  uv_close(HANDLE(polls), NULL);
  CHECK_EQ(epoll_ctl(uv_backend_fd(LOOP), EPOLL_CTL_DEL, ends[0], NULL), -1);
  CHECK_EQ(errno, ENOENT);
  finish_loop(LOOP);
}

IMPROVEMENT(closing_a_stopped_handle_spares_the_next_one_on_its_descriptor) {
  poll_a_socket(UV_WRITABLE, note_events);
  run_turns(1);
  CHECK_OK(uv_poll_stop(polls));
  CHECK_OK(uv_poll_init(LOOP, &polls[1], ends[0]));
  CHECK_OK(uv_poll_start(&polls[1], UV_WRITABLE, note_events));
  run_turns(1);
  uv_close(HANDLE(polls), NULL);
  run_turns(1);
  CHECK_NOTES("ok:w ok:w ok:w");
  finish_loop(LOOP);
}

/* uvloop does this. */
TEST(the_descriptor_may_be_deleted_from_the_backend_behind_our_back) {
  poll_a_socket(UV_WRITABLE, note_events);
  run_turns(1);
  CHECK_OK(uv_poll_stop(polls));
  epoll_ctl(uv_backend_fd(LOOP), EPOLL_CTL_DEL, ends[0], NULL);
  CHECK_OK(uv_poll_start(polls, UV_WRITABLE, note_events));
  run_turns(1);
  CHECK_NOTES("ok:w ok:w");
  finish_loop(LOOP);
}

static void expect_an_error(uv_poll_t* poll, int status, int events) {
  CHECK_LT(status, 0);
  CHECK_OK(uv_poll_stop(poll));
}

IMPROVEMENT(a_descriptor_closed_before_the_loop_runs_does_not_end_the_process) {
  poll_a_socket(UV_READABLE, expect_an_error);
  close(ends[0]);
  CHECK_LE(run_for(30), 5);
  finish_loop(LOOP);
}

/* libpq, for one, may replace its socket between two events. */
TEST(a_restart_takes_up_the_file_that_now_has_the_number) {
  int next[2];
  poll_a_socket(UV_READABLE, take_one_byte);
  run_turns(1);
  SYS(pipe(next));
  SYS(dup2(next[0], descriptor_of(&polls[0])));
  CHECK_OK(uv_poll_start(&polls[0], UV_READABLE, take_one_byte));
  SYS(write(next[1], "x", 1));
  run_turns(1);
  CHECK_NOTES("x");
  finish_loop(LOOP);
}
