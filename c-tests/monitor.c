/* Monitoring from C. Times are checked only against the least that a sleep guarantees. */
#include "test.h"
#include <math.h>
#include <uvite.h>

#define MS 1000000ULL

static uv_timer_t timer;
static uv_sem_t released;

static void run_timer(uv_timer_cb callback, uint64_t delay) {
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_timer_start(&timer, callback, delay, 0));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
}

static uvite_loop_stats_t loop_stats(void) {
  uvite_loop_stats_t stats;
  CHECK_OK(uvite_monitor_stats(LOOP, &stats));
  return stats;
}

static uint64_t delay_at(double percentile) {
  uint64_t ns;
  CHECK_OK(uvite_monitor_delay(LOOP, percentile, &ns));
  return ns;
}

static uvite_pool_stats_t pool_stats(void) {
  uvite_pool_stats_t stats;
  CHECK_OK(uvite_pool_stats(&stats));
  return stats;
}

static void slow_close(uv_handle_t* handle) {
  uv_sleep(5);
}

static void slow_check(uv_check_t* check) {
  uv_sleep(10);
  uv_close(HANDLE(check), slow_close);
}

static void slow_prepare(uv_prepare_t* prepare) {
  uv_sleep(15);
  uv_close(HANDLE(prepare), NULL);
}

static void slow_async(uv_async_t* async) {
  uv_sleep(20);
  uv_close(HANDLE(async), NULL);
}

static void slow_timer(uv_timer_t* handle) {
  uv_sleep(25);
}

TEST(time_goes_to_the_phase_that_spent_it) {
  uv_check_t check;
  uv_prepare_t prepare;
  uv_async_t async;
  uint64_t start = uv_hrtime();
  CHECK_OK(uvite_monitor_start(LOOP));
  CHECK_OK(uv_check_init(LOOP, &check) || uv_check_start(&check, slow_check));
  CHECK_OK(uv_prepare_init(LOOP, &prepare) || uv_prepare_start(&prepare, slow_prepare));
  CHECK_OK(uv_async_init(LOOP, &async, slow_async) || uv_async_send(&async));
  run_timer(slow_timer, 1);

  uvite_loop_stats_t stats = loop_stats();
  CHECK_EQ(stats.callbacks, 5);
  CHECK_GE(stats.close_ns, 5 * MS);
  CHECK_GE(stats.check_ns, 10 * MS);
  CHECK_GE(stats.idle_prepare_ns, 15 * MS);
  CHECK_GE(stats.poll_ns, 20 * MS);
  CHECK_GE(stats.timers_ns, 25 * MS);
  CHECK_EQ(stats.busy_ns, stats.timers_ns + stats.pending_ns + stats.idle_prepare_ns +
                              stats.poll_ns + stats.check_ns + stats.close_ns);
  CHECK_LE(stats.busy_ns + stats.waiting_ns, uv_hrtime() - start);
  finish_loop(LOOP);
}

static void stall_once(uv_idle_t* idle) {
  static int calls;
  if (++calls == 500)
    uv_sleep(40);
}

TEST(one_stall_shows_in_the_tail_of_the_delays) {
  uv_idle_t idle;
  CHECK_OK(uvite_monitor_start(LOOP));
  CHECK_OK(uv_idle_init(LOOP, &idle) || uv_idle_start(&idle, stall_once));
  run_turns(1000);
  CHECK_EQ(loop_stats().turns, 1000);
  CHECK_GE(delay_at(100), 40 * MS);
  CHECK_GT(delay_at(50), 0);
  CHECK_LT(delay_at(50), delay_at(100));

  CHECK_OK(uvite_monitor_start(LOOP));
  CHECK_EQ(loop_stats().turns, 1000);
  CHECK_OK(uvite_monitor_reset(LOOP));
  CHECK_EQ(loop_stats().turns + loop_stats().busy_ns + delay_at(100) + delay_at(50), 0);
  finish_loop(LOOP);
}

static void stop_monitoring(uv_timer_t* handle) {
  uvite_monitor_stop(LOOP);
}

TEST(bad_arguments_and_a_stopped_monitor_are_refused) {
  uvite_loop_stats_t stats;
  uvite_job_stats_t jobs;
  uint64_t ns;
  CHECK_EQ(uvite_monitor_stats(LOOP, &stats), UV_EINVAL);
  CHECK_OK(uvite_monitor_start(LOOP));
  CHECK_EQ(uvite_monitor_stats(LOOP, NULL), UV_EINVAL);
  CHECK_EQ(uvite_monitor_delay(LOOP, -1, &ns), UV_EINVAL);
  CHECK_EQ(uvite_monitor_delay(LOOP, 101, &ns), UV_EINVAL);
  CHECK_EQ(uvite_monitor_delay(LOOP, NAN, &ns), UV_EINVAL);
  CHECK_EQ(uvite_walk_alive(LOOP, NULL, NULL), UV_EINVAL);
  CHECK_EQ(uvite_pool_stats(NULL), UV_EINVAL);
  CHECK_EQ(uvite_pool_job_stats(UV_WRITE, &jobs), UV_EINVAL);
  CHECK_EQ(uvite_pool_resize(0), UV_EINVAL);
  CHECK_EQ(uvite_pool_resize(1025), UV_EINVAL);
  run_timer(stop_monitoring, 0);
  CHECK_EQ(uvite_monitor_reset(LOOP), UV_EINVAL);
  finish_loop(LOOP);
}

TEST(only_a_watch_for_blocking_needs_a_thread) {
  int threads = count_threads();
  CHECK_OK(uvite_monitor_start(LOOP));
  run_timer(slow_timer, 0);
  uvite_monitor_finish();
  CHECK_EQ(count_threads(), threads);
  finish_loop(LOOP);
}

static void wait_until_noticed(uv_timer_t* handle) {
  uv_sem_wait(&released);
  uv_sleep(30);
}

static void on_blocked(const uvite_blocked_t* blocked, void* arg) {
  CHECK_PTR(arg, &timer);
  CHECK_PTR(blocked->address, wait_until_noticed);
  CHECK_PTR(blocked->loop, timer.loop);
  CHECK_GE(blocked->blocked_ns, 10 * MS);
  note("%s:%s:%d", blocked->source, blocked->symbol, blocked->is_starved);
  uv_sem_post(&released);
}

static void block_and_be_told_once(void) {
  CHECK_OK(uv_timer_start(&timer, wait_until_noticed, 0, 0));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("timer:wait_until_noticed:0");
}

static void block_after_fork(void) {
  CHECK_OK(uv_loop_fork(LOOP));
  block_and_be_told_once();
}

static void watch_for_blocking(void) {
  CHECK_OK(uv_sem_init(&released, 0) || uv_timer_init(LOOP, &timer));
  CHECK_EQ(uvite_monitor_blocked(LOOP, 0, on_blocked, &timer), UV_EINVAL);
  CHECK_OK(uvite_monitor_blocked(LOOP, 10, on_blocked, &timer));
}

TEST(each_stall_is_told_of_while_it_lasts) {
  watch_for_blocking();
  block_and_be_told_once();
  block_and_be_told_once();
  CHECK_OK(uvite_monitor_blocked(LOOP, 0, NULL, NULL));
  CHECK_OK(uv_timer_start(&timer, slow_timer, 0, 0));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("");
  finish_loop(LOOP);
}

TEST(a_watch_goes_on_in_a_forked_child) {
  needs_no_sanitizer("it starts a thread after a fork");
  needs_real_kernel("it starts a thread after a fork");
  watch_for_blocking();
  in_child(block_after_fork);
  finish_loop(LOOP);
}

static void note_alive(uv_handle_t* handle, uv_req_t* req, void* arg) {
  CHECK((handle == NULL) != (req == NULL));
  note("%s", handle ? uv_handle_type_name(handle->type) : uv_req_type_name(req->type));
}

TEST(the_walk_visits_only_what_keeps_the_loop_alive) {
  uv_idle_t inactive;
  uv_async_t unreferenced;
  uv_check_t closing;
  uv_work_t work;
  CHECK_OK(uv_idle_init(LOOP, &inactive) || uv_async_init(LOOP, &unreferenced, NULL));
  uv_unref(HANDLE(&unreferenced));
  CHECK_OK(uv_timer_init(LOOP, &timer) || uv_timer_start(&timer, slow_timer, 100000, 0));
  CHECK_OK(uv_check_init(LOOP, &closing) || uv_queue_work(LOOP, &work, empty_job, NULL));
  uv_close(HANDLE(&closing), NULL);
  CHECK_OK(uvite_walk_alive(LOOP, note_alive, NULL));
  CHECK_NOTES("timer check work");
  finish_loop(LOOP);
}

static uv_sem_t started;

static void held_job(uv_work_t* work) {
  uv_sem_post(&started);
  uv_sem_wait(&released);
}

TEST(shrinking_the_pool_retires_threads_that_were_asleep) {
  CHECK_OK(uvite_pool_resize(6));
  uv_sleep(20);
  CHECK_EQ(pool_stats().threads, 6);
  CHECK_OK(uvite_pool_resize(2));
  while (pool_stats().threads > 2)
    uv_sleep(10);
  CHECK_EQ(pool_stats().threads, 2);
}

static void take_a_millisecond(uv_work_t* work) {
  uv_sleep(1);
}

TEST(a_trickle_of_jobs_does_not_keep_spare_threads) {
  uv_work_t job;
  CHECK_OK(uvite_pool_resize(6) || uvite_pool_resize(2));
  while (pool_stats().threads > 2) {
    CHECK_OK(uv_queue_work(LOOP, &job, take_a_millisecond, NULL));
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  }
  CHECK_EQ(pool_stats().threads, 2);
}

TEST(growing_the_pool_starts_queued_jobs) {
  uv_work_t jobs[6];
  CHECK_OK(uv_sem_init(&started, 0) || uv_sem_init(&released, 0));
  CHECK_OK(uvite_monitor_start(LOOP) || uvite_pool_resize(1));
  for (int i = 0; i < COUNT(jobs); i++)
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], held_job, NULL));
  uv_sem_wait(&started);
  uv_sleep(20);
  CHECK_EQ(pool_stats().size, 1);
  CHECK_EQ(pool_stats().queued, 5);

  CHECK_OK(uvite_pool_resize(6));
  for (int i = 1; i < COUNT(jobs); i++)
    uv_sem_wait(&started);
  CHECK_EQ(pool_stats().running, 6);
  CHECK_EQ(pool_stats().started, 6);
  CHECK_GE(pool_stats().threads, 6);
  for (int i = 0; i < COUNT(jobs); i++)
    uv_sem_post(&released);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));

  uvite_job_stats_t stats;
  CHECK_OK(uvite_pool_job_stats(UV_WORK, &stats));
  CHECK_EQ(stats.count, 6);
  CHECK_GE(stats.wait_total_ns, 5 * 20 * MS);
  CHECK_GE(stats.wait_max_ns, 20 * MS);
  CHECK_GE(stats.run_max_ns, 20 * MS);
  CHECK_OK(uvite_pool_job_stats(UV_FS, &stats));
  CHECK_EQ(stats.count, 0);
  finish_loop(LOOP);
}

static int allocations_left;
static int blocks;

static void* scarce_malloc(size_t size) {
  if (allocations_left-- == 0)
    return NULL;
  blocks++;
  return malloc(size);
}

static void* scarce_realloc(void* block, size_t size) {
  return block == NULL ? scarce_malloc(size) : realloc(block, size);
}

static void counting_free(void* block) {
  blocks -= block != NULL;
  free(block);
}

TEST(a_lack_of_memory_is_an_error_and_nothing_leaks) {
  CHECK_OK(uv_replace_allocator(scarce_malloc, scarce_realloc, calloc, counting_free));
  int failures = 0;
  for (int allowed = 0; allowed < 20; allowed++) {
    uv_loop_t loop;
    allocations_left = -1;
    CHECK_OK(uv_loop_init(&loop));
    allocations_left = allowed;
    int status = uvite_monitor_start(&loop);
    CHECK(status == 0 || status == UV_ENOMEM);
    failures += status != 0;
    CHECK_OK(uv_loop_close(&loop));
    CHECK_EQ(blocks, 0);
  }
  CHECK(failures > 0 && failures < 20);
}
