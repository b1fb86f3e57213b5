/* Workers and their channels. Messages here are small numbers, and only the parent takes notes. */
#include "test.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <uvite.h>

#define CHANNEL(pointer) ((uvite_channel_t*)(pointer))
#define MESSAGE(number) ((void*)(intptr_t)(number))
#define NUMBER(message) ((int)(intptr_t)(message))

static uvite_worker_t worker;
static uv_sem_t gate;

static void note_message(uvite_channel_t* channel, int status, void* message) {
  if (status == 0)
    note("%d", NUMBER(message));
  else
    note("read:%s", status_name(status));
}

static void note_exit(uvite_worker_t* exited, int status) {
  CHECK(!uv_is_active(HANDLE(exited)));
  note("exit:%s", status_name(status));
}

static void note_undelivered(uvite_worker_t* owner, void* message, int from_worker) {
  note("%s:%d", from_worker ? "from" : "to", NUMBER(message));
}

static void note_drain(uvite_channel_t* channel, int status) {
  note("drain:%s", status_name(status));
}

static void start(uvite_worker_start_cb start_cb, void* arg, size_t capacity) {
  uvite_worker_options_t options = {.start_cb = start_cb,
                                    .arg = arg,
                                    .exit_cb = note_exit,
                                    .undelivered_cb = note_undelivered,
                                    .capacity = capacity};
  CHECK_OK(uv_sem_init(&gate, 0));
  CHECK_OK(uvite_worker_start(LOOP, &worker, &options));
  uvite_channel_set_drain_cb(CHANNEL(&worker), note_drain);
}

static void send_up_to(uvite_channel_t* channel, int last) {
  for (int i = 1; i <= last; i++)
    CHECK_OK(uvite_channel_send(channel, MESSAGE(i)));
}

static void read_with(uvite_channel_t* channel, void* callback) {
  CHECK_OK(uvite_channel_read_start(channel, (uvite_message_cb)callback));
}

static void wait_and_read_with(uvite_channel_t* channel, void* callback) {
  uv_sem_wait(&gate);
  if (callback)
    read_with(channel, callback);
}

static void echo(uvite_channel_t* channel, int status, void* message) {
  CHECK_OK(uvite_channel_send(channel, status == 0 ? message : MESSAGE(status == UV_EOF ? 0 : -1)));
}

TEST(stopping_is_graceful_and_leaves_nothing) {
  int descriptors = count_descriptors();
  worker.data = &gate;
  start(read_with, echo, 0);
  CHECK_PTR(worker.data, &gate);
  CHECK_EQ(worker.type, UV_HANDLE);
  CHECK_EQ(uvite_channel_read_start(CHANNEL(&worker), NULL), UV_EINVAL);
  read_with(CHANNEL(&worker), note_message);
  send_up_to(CHANNEL(&worker), 3);
  CHECK_OK(uvite_worker_stop(&worker));
  CHECK_OK(uvite_worker_stop(&worker));
  CHECK_EQ(uvite_channel_send(CHANNEL(&worker), NULL), UV_EPIPE);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("1 2 3 0 read:EOF exit:ok");
  finish_loop(LOOP);
  CHECK_EQ(count_descriptors(), descriptors);
}

TEST(bad_options_leave_nothing_to_close) {
  uvite_worker_options_t options = {0};
  CHECK(LOOP);
  int descriptors = count_descriptors();
  CHECK_EQ(uvite_worker_start(LOOP, &worker, NULL), UV_EINVAL);
  CHECK_EQ(uvite_worker_start(LOOP, &worker, &options), UV_EINVAL);
  options = (uvite_worker_options_t){.start_cb = read_with, .capacity = (1 << 20) + 1};
  CHECK_EQ(uvite_worker_start(LOOP, &worker, &options), UV_EINVAL);
  options = (uvite_worker_options_t){.start_cb = read_with, .stack_size = SIZE_MAX};
  CHECK_EQ(uvite_worker_start(LOOP, &worker, &options), UV_EINVAL);
  CHECK_EQ(count_descriptors(), descriptors);
  CHECK_OK(uv_loop_close(LOOP));
}

TEST(a_full_queue_says_so_and_calls_back_once) {
  start(wait_and_read_with, NULL, 3);
  send_up_to(CHANNEL(&worker), 3);
  CHECK_EQ(uvite_channel_send(CHANNEL(&worker), NULL), UV_EAGAIN);
  CHECK_EQ(uvite_channel_send(CHANNEL(&worker), NULL), UV_EAGAIN);
  run_turns(3);
  CHECK_NOTES("");
  uv_sem_post(&gate);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("drain:EPIPE to:1 to:2 to:3 exit:ok");
  CHECK_EQ(uvite_channel_send(CHANNEL(&worker), NULL), UV_EPIPE);
  finish_loop(LOOP);
}

enum { MANY = 5000 };

/* Each end sends MANY and expects MANY, pausing now and then. */
struct party {
  int sent;
  int received;
};

static void send_more(uvite_channel_t* channel, int status) {
  struct party* party = channel->data;
  CHECK_OK(status);
  while (party->sent < MANY && (status = uvite_channel_send(channel, MESSAGE(party->sent))) == 0)
    party->sent++;
  CHECK(status == 0 || status == UV_EAGAIN);
}

static void resume(void* channel);

static void expect_next(uvite_channel_t* channel, int status, void* message) {
  struct party* party = channel->data;
  CHECK_OK(status);
  CHECK_EQ(NUMBER(message), party->received++);
  if (party->received % 100 == 0)
    CHECK_OK(uvite_channel_read_stop(channel));
  if (party->received % 100 == 0 && party->received < MANY)
    CHECK_OK(uvite_set_immediate(channel->loop, resume, channel));
}

static void resume(void* channel) {
  read_with(channel, expect_next);
}

static void exchange(uvite_channel_t* channel, void* party) {
  channel->data = party;
  uvite_channel_set_drain_cb(channel, send_more);
  resume(channel);
  send_more(channel, 0);
}

TEST(messages_keep_their_order_both_ways_at_any_capacity) {
  size_t capacities[] = {1, 7, 0};
  for (int i = 0; i < COUNT(capacities); i++) {
    struct party parties[2] = {0};
    start(exchange, &parties[1], capacities[i]);
    exchange(CHANNEL(&worker), &parties[0]);
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    CHECK_EQ(parties[0].received, MANY);
    CHECK_EQ(parties[1].received, MANY);
    finish_loop(LOOP);
    CHECK_NOTES("exit:ok");
  }
}

static void send_three(uvite_channel_t* channel, void* unused) {
  send_up_to(channel, 3);
}

static void read_one(uvite_channel_t* channel, int status, void* message) {
  note_message(channel, status, message);
  uv_close(HANDLE(channel), note_close);
}

TEST(replies_can_be_read_after_the_exit_and_the_rest_come_back) {
  start(send_three, NULL, 0);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  read_with(CHANNEL(&worker), read_one);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("exit:ok 1 from:2 from:3 close");
  finish_loop(LOOP);
}

static jmp_buf outside;

static void note_and_jump_out(uvite_channel_t* channel, int status, void* message) {
  note_message(channel, status, message);
  longjmp(outside, 1);
}

TEST(messages_outlive_a_callback_that_never_returns) {
  start(send_three, NULL, 0);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  read_with(CHANNEL(&worker), note_and_jump_out);
  setjmp(outside);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("exit:ok 1 2 3 read:EOF");
  finish_loop(LOOP);
}

static int last_status;

static void remember_status(uvite_channel_t* channel, int status, void* message) {
  last_status = status;
}

static void stay_busy(uvite_channel_t* channel, void* unused) {
  static uv_async_t for_ever;
  CHECK_OK(uv_async_init(channel->loop, &for_ever, NULL));
  wait_and_read_with(channel, remember_status);
}

TEST(closing_a_running_worker_ends_it_without_blocking) {
  start(stay_busy, NULL, 2);
  send_up_to(CHANNEL(&worker), 2);
  CHECK_EQ(uvite_channel_send(CHANNEL(&worker), NULL), UV_EAGAIN);
  uv_unref(HANDLE(&worker));
  uv_close(HANDLE(&worker), note_close);
  CHECK_EQ(uvite_channel_read_start(CHANNEL(&worker), note_message), UV_EINVAL);
  CHECK_NE(uv_run(LOOP, UV_RUN_NOWAIT), 0);
  CHECK_NOTES("");
  uv_sem_post(&gate);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("to:1 to:2 exit:ECANCELED drain:ECANCELED close");
  CHECK_EQ(last_status, UV_ECANCELED);
  finish_loop(LOOP);
}

static void hang_up(uvite_channel_t* channel, int status, void* message) {
  uv_close(HANDLE(channel), NULL);
  CHECK_EQ(uvite_channel_send(channel, NULL), UV_EPIPE);
}

TEST(a_worker_may_close_its_own_end) {
  start(wait_and_read_with, hang_up, 0);
  read_with(CHANNEL(&worker), note_message);
  send_up_to(CHANNEL(&worker), 3);
  uv_sem_post(&gate);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("read:EOF to:2 to:3 exit:ok");
  finish_loop(LOOP);
}

static atomic_int accounted_for;
static atomic_int accepted;

static void send_some(uvite_channel_t* channel) {
  for (int i = 0; i < 5; i++)
    accepted += uvite_channel_send(channel, NULL) == 0;
}

static void count_and_send(uvite_channel_t* channel, int status, void* message) {
  accounted_for += status == 0;
  send_some(channel);
}

static void count_undelivered(uvite_worker_t* owner, void* message, int from_worker) {
  accounted_for++;
}

TEST(each_message_is_read_or_comes_back_whenever_the_worker_is_ended) {
  uvite_worker_options_t options = {.start_cb = read_with,
                                    .arg = count_and_send,
                                    .undelivered_cb = count_undelivered,
                                    .capacity = 8};
  for (int round = 0; round < 200; round++) {
    CHECK_OK(uvite_worker_start(LOOP, &worker, &options));
    read_with(CHANNEL(&worker), count_and_send);
    send_some(CHANNEL(&worker));
    for (int turn = 0; turn < round / 2 % 10; turn++)
      uv_run(LOOP, UV_RUN_ONCE);
    if (round % 2) {
      CHECK_OK(uvite_worker_stop(&worker));
      CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    }
    finish_loop(LOOP);
    CHECK_EQ(accounted_for, accepted);
  }
}

static void start_another(uvite_channel_t* channel, void* unused) {
  static uvite_worker_t inner;
  uvite_worker_options_t options = {.start_cb = read_with, .arg = remember_status};
  CHECK_OK(uvite_worker_start(channel->loop, &inner, &options));
}

TEST(walking_and_closing_ends_workers_within_workers) {
  start(start_another, NULL, 0);
  finish_loop(LOOP);
  CHECK_NOTES("exit:ECANCELED");
  CHECK_EQ(last_status, UV_ECANCELED);
}

/* Greets the connection that comes with message 1, and ignores any other. */
static void greet(uvite_channel_t* channel, int status, void* message) {
  static uv_tcp_t client;
  static uv_pipe_t wrong;
  if (NUMBER(message) != 1)
    return;
  uv_buf_t greeting = text_buffer("hello");
  CHECK_EQ(uvite_channel_pending_type(channel), UV_TCP);
  CHECK_OK(uv_pipe_init(channel->loop, &wrong, 0));
  CHECK_EQ(uvite_channel_accept(channel, STREAM(&wrong)), UV_EINVAL);
  CHECK_OK(uv_tcp_init(channel->loop, &client));
  CHECK_OK(uvite_channel_accept(channel, STREAM(&client)));
  CHECK_EQ(uvite_channel_pending_type(channel), UV_UNKNOWN_HANDLE);
  CHECK_EQ(uvite_channel_accept(channel, STREAM(&client)), UV_EAGAIN);
  CHECK_EQ(uv_try_write(STREAM(&client), &greeting, 1), 5);
  uv_close(HANDLE(&client), NULL);
}

static void hand_over(uv_tcp_t ends[2], int number) {
  tcp_pair(&ends[0], &ends[1]);
  CHECK_OK(uvite_channel_send_stream(CHANNEL(&worker), MESSAGE(number), STREAM(&ends[0])));
  uv_close(HANDLE(&ends[0]), NULL);
  CHECK_EQ(uvite_channel_send_stream(CHANNEL(&worker), NULL, STREAM(&ends[0])), UV_EBADF);
  CHECK_OK(uv_read_start(STREAM(&ends[1]), alloc_static, note_read));
}

TEST(a_connection_is_handed_over_or_else_closed) {
  uv_tcp_t accepted[2];
  uv_tcp_t ignored[2];
  start(read_with, greet, 0);
  hand_over(accepted, 1);
  RUN_UNTIL(noted("read:EOF"));
  CHECK_NOTES("hello read:EOF");
  hand_over(ignored, 2);
  RUN_UNTIL(noted("read:EOF"));
  CHECK_NOTES("read:EOF");
  finish_loop(LOOP);
}

TEST(an_undelivered_connection_is_closed) {
  uv_tcp_t ends[2];
  start(wait_and_read_with, NULL, 0);
  hand_over(ends, 1);
  uv_sem_post(&gate);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("to:1 exit:ok read:EOF");
  finish_loop(LOOP);
}

static void miss_the_worker(void) {
  CHECK_OK(uv_loop_fork(LOOP));
  CHECK_EQ(uvite_channel_send(CHANNEL(&worker), NULL), UV_EPIPE);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("read:EOF to:1 exit:ESRCH");
  finish_loop(LOOP);
}

TEST(a_forked_child_hears_that_the_worker_is_gone) {
  start(wait_and_read_with, echo, 0);
  read_with(CHANNEL(&worker), note_message);
  send_up_to(CHANNEL(&worker), 1);
  in_child(miss_the_worker);
  uv_sem_post(&gate);
  CHECK_OK(uvite_worker_stop(&worker));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("1 0 read:EOF exit:ok");
  finish_loop(LOOP);
}

static atomic_int allocations_left;

static void* scarce_realloc(void* block, size_t size) {
  return allocations_left-- == 0 ? NULL : realloc(block, size);
}

static void* scarce_malloc(size_t size) {
  return scarce_realloc(NULL, size);
}

TEST(each_allocation_of_a_start_may_fail) {
  uvite_worker_options_t options = {.start_cb = send_three, .exit_cb = note_exit};
  CHECK_OK(uv_replace_allocator(scarce_malloc, scarce_realloc, calloc, free));
  int descriptors = count_descriptors();
  int status = UV_ENOMEM;
  for (int successes = 0; status == UV_ENOMEM; successes++) {
    allocations_left = -1;
    CHECK(LOOP);
    allocations_left = successes;
    status = uvite_worker_start(LOOP, &worker, &options);
    allocations_left = -1;
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    CHECK_NOTES(status == 0 ? "exit:ok" : "");
    finish_loop(LOOP);
    CHECK_EQ(count_descriptors(), descriptors);
  }
  CHECK_OK(status);
}
