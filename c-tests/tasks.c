/* Ticks, microtasks and immediates. tests/programs compares their order with Node.js's. */
#include "test.h"

#include <setjmp.h>
#include <uvite.h>

static uv_timer_t timers[2];

static void say(void* text) {
  note("%s", (char*)text);
}

static void say_data(uv_timer_t* timer) {
  say(timer->data);
}

static void start_timer(int index, uv_timer_cb callback, char* text) {
  CHECK_OK(uv_timer_init(LOOP, &timers[index]));
  timers[index].data = text;
  CHECK_OK(uv_timer_start(&timers[index], callback, 0, 0));
}

TEST(the_library_and_the_header_agree_on_the_version) {
  CHECK_EQ(uvite_version(), UVITE_VERSION);
  CHECK_STR(uvite_version_string(), UVITE_VERSION_STRING);
}

static void queue_one_of_each(uv_fs_t* request) {
  uv_fs_req_cleanup(request);
  note("5");
  start_timer(1, say_data, "late");
  CHECK_OK(uvite_set_immediate(LOOP, say, "6"));
  CHECK_OK(uvite_next_tick(LOOP, say, "7"));
  CHECK_OK(uvite_queue_microtask(LOOP, say, "8"));
}

TEST(the_order_is_nodes) {
  uv_fs_t request;
  note("1");
  start_timer(0, say_data, "2");
  CHECK_OK(uvite_queue_microtask(LOOP, say, "3"));
  CHECK_OK(uvite_next_tick(LOOP, say, "4"));
  CHECK_OK(uv_fs_stat(LOOP, &request, ".", queue_one_of_each));
  note("9");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("1 9 4 3 2 5 7 8 6 late");
  finish_loop(LOOP);
}

static void queue_tick_and_microtask(void* text) {
  say(text);
  CHECK_OK(uvite_next_tick(LOOP, say, "tick"));
  CHECK_OK(uvite_queue_microtask(LOOP, say, "microtask"));
}

TEST(a_tick_from_a_microtask_waits_for_all_microtasks) {
  CHECK_OK(uvite_queue_microtask(LOOP, queue_tick_and_microtask, "first"));
  CHECK_OK(uvite_queue_microtask(LOOP, say, "second"));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("first second microtask tick");
  finish_loop(LOOP);
}

static void queue_from_timer(uv_timer_t* timer) {
  queue_tick_and_microtask(timer->data);
}

static void queue_from_close(uv_handle_t* handle) {
  queue_tick_and_microtask("close");
}

TEST(tasks_run_after_every_single_callback) {
  start_timer(0, queue_from_timer, "a");
  start_timer(1, queue_from_timer, "b");
  CHECK_OK(uvite_set_immediate(LOOP, queue_tick_and_microtask, "c"));
  CHECK_OK(uvite_set_immediate(LOOP, say, "d"));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("a tick microtask b tick microtask c tick microtask d");
  uv_close(HANDLE(&timers[0]), queue_from_close);
  uv_close(HANDLE(&timers[1]), queue_from_close);
  finish_loop(LOOP);
  CHECK_NOTES("close tick microtask close tick microtask");
}

static void chain_immediates(void* left) {
  note("%d", *(int*)left);
  if (--*(int*)left > 0)
    CHECK_OK(uvite_set_immediate(LOOP, chain_immediates, left));
}

TEST(an_immediate_from_an_immediate_waits_for_the_next_turn) {
  int left = 2;
  CHECK_OK(uvite_set_immediate(LOOP, chain_immediates, &left));
  CHECK_NE(uv_run(LOOP, UV_RUN_ONCE), 0);
  CHECK_NOTES("2");
  CHECK_OK(uv_run(LOOP, UV_RUN_ONCE));
  CHECK_NOTES("1");
  finish_loop(LOOP);
}

TEST(waiting_tasks_keep_the_loop_alive_and_awake) {
  int (*queues[])(uv_loop_t*, uvite_task_cb, void*) = {uvite_next_tick, uvite_queue_microtask,
                                                       uvite_set_immediate};
  uv_async_t for_ever;
  for (int i = 0; i < COUNT(queues); i++) {
    CHECK_EQ(queues[i](LOOP, NULL, NULL), UV_EINVAL);
    CHECK(!uv_loop_alive(LOOP));
    CHECK_OK(queues[i](LOOP, say, "task"));
    CHECK(uv_loop_alive(LOOP));
    CHECK_EQ(uv_loop_close(LOOP), UV_EBUSY);
    CHECK_OK(uv_async_init(LOOP, &for_ever, NULL));
    CHECK_EQ(uv_backend_timeout(LOOP), 0);
    uv_run(LOOP, UV_RUN_ONCE);
    CHECK_NOTES("task");
    CHECK_EQ(uv_backend_timeout(LOOP), -1);
    finish_loop(LOOP);
  }
}

static long ticks;

static void tick_until_heard(void* unused) {
  ticks++;
  if (!noted("timer") || !noted("file"))
    CHECK_OK(uvite_next_tick(LOOP, tick_until_heard, NULL));
}

static void note_file(uv_fs_t* request) {
  note("file");
  uv_fs_req_cleanup(request);
}

TEST(a_budget_lets_timers_and_files_past_endless_ticks) {
  uv_fs_t request;
  CHECK_OK(uvite_set_task_budget(LOOP, 10));
  CHECK_OK(uvite_next_tick(LOOP, tick_until_heard, NULL));
  uv_run(LOOP, UV_RUN_NOWAIT);
  /* Once on entering, and once in the check phase. */
  CHECK_EQ(ticks, 20);
  start_timer(0, say_data, "timer");
  CHECK_OK(uv_fs_stat(LOOP, &request, ".", note_file));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("timer file");
  finish_loop(LOOP);
}

static void tick_many_times(void* unused) {
  if (++ticks < 100000)
    CHECK_OK(uvite_next_tick(LOOP, tick_many_times, NULL));
  else
    note("ticks");
}

TEST(with_no_budget_ticks_hold_up_everything) {
  CHECK_OK(uvite_set_task_budget(LOOP, 10));
  CHECK_OK(uvite_set_task_budget(LOOP, 0));
  start_timer(0, say_data, "timer");
  CHECK_OK(uvite_next_tick(LOOP, tick_many_times, NULL));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("ticks timer");
  finish_loop(LOOP);
}

static jmp_buf outside;

static void jump_out(void* unused) {
  longjmp(outside, 1);
}

TEST(tasks_outlive_one_that_never_returns) {
  CHECK_OK(uvite_next_tick(LOOP, jump_out, NULL));
  CHECK_OK(uvite_next_tick(LOOP, say, "tick"));
  CHECK_OK(uvite_set_immediate(LOOP, jump_out, NULL));
  CHECK_OK(uvite_set_immediate(LOOP, say, "immediate"));
  if (setjmp(outside))
    note("out");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("out tick out immediate");
  finish_loop(LOOP);
}

static bool is_exhausted;

static void* scarce_realloc(void* block, size_t size) {
  return is_exhausted ? NULL : realloc(block, size);
}

static void* scarce_malloc(size_t size) {
  return scarce_realloc(NULL, size);
}

static void count_tick(void* unused) {
  ticks++;
}

TEST(a_queue_allocates_only_to_grow_and_says_when_it_cannot) {
  CHECK_OK(uv_replace_allocator(scarce_malloc, scarce_realloc, calloc, free));
  CHECK_OK(uvite_next_tick(LOOP, count_tick, NULL));
  is_exhausted = true;
  long accepted = 1;
  while (uvite_next_tick(LOOP, count_tick, NULL) == 0)
    accepted++;
  CHECK_EQ(uvite_next_tick(LOOP, count_tick, NULL), UV_ENOMEM);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(ticks, accepted);
  CHECK_OK(uvite_next_tick(LOOP, tick_many_times, NULL));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("ticks");
  finish_loop(LOOP);
}

static void close_the_loop(void* unused) {
  CHECK_OK(uv_loop_close(LOOP));
}

TEST(the_last_task_may_close_the_loop) {
  CHECK_OK(uvite_next_tick(LOOP, close_the_loop, NULL));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uvite_set_immediate(LOOP, close_the_loop, NULL));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
}
