/* Tools that fake the time can stop the clock. Nothing that spins may then go on for ever. */
#include "test.h"

#include <stdatomic.h>

int clock_gettime(clockid_t clock, struct timespec* time) {
  *time = (struct timespec){.tv_sec = 1000};
  return 0;
}

static int rounds_left = 1000;

static void work_again(uv_work_t* work, int status) {
  if (--rounds_left > 0)
    CHECK_OK(uv_queue_work(LOOP, work, empty_job, work_again));
}

TEST(workers_go_to_sleep) {
  uv_work_t work;
  work_again(&work, 0);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(rounds_left, 0);
  wait_until_other_threads_sleep();
  finish_loop(LOOP);
}

static atomic_bool is_enough;

static void send_until_enough(void* async) {
  while (!is_enough)
    CHECK_OK(uv_async_send(async));
}

static void count_round(uv_async_t* async) {
  if (--rounds_left == 0)
    uv_stop(LOOP);
}

TEST(a_stream_of_async_sends_keeps_arriving) {
  uv_async_t async;
  uv_thread_t sender;
  rounds_left = 200;
  CHECK_OK(uv_async_init(LOOP, &async, count_round));
  CHECK_OK(uv_thread_create(&sender, send_until_enough, &async));
  CHECK_NE(uv_run(LOOP, UV_RUN_DEFAULT), 0);
  CHECK_EQ(rounds_left, 0);
  is_enough = true;
  CHECK_OK(uv_thread_join(&sender));
  finish_loop(LOOP);
}
