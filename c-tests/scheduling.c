/* The loop shares its time fairly, sleeps when idle, and can be embedded in another. */
#include "test.h"

#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

static uv_work_t work;
static uv_fs_t file_request;
static uv_async_t async;
static uv_timer_t timer;

/* ---- Endless chains of callbacks ---- */

static bool chain_goes_on = true;
static int ends[2];
static int echoes;

static void send_byte(uv_timer_t* ticker) {
  SYS(write(ends[1], "x", 1));
}

static void receive_byte(uv_poll_t* poll, int status, int events) {
  char byte;
  CHECK_EQ(read(ends[0], &byte, 1), 1);
  if (++echoes == 10)
    uv_stop(LOOP);
  else
    CHECK_OK(uv_timer_start(poll->data, send_byte, 1, 0));
}

static void check_room_for_timers_sockets_and_stop(void) {
  uv_timer_t ticker;
  uv_poll_t poll = {.data = &ticker};
  SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  CHECK_OK(uv_poll_init(LOOP, &poll, ends[0]));
  CHECK_OK(uv_poll_start(&poll, UV_READABLE, receive_byte));
  CHECK_OK(uv_timer_init(LOOP, &ticker));
  CHECK_OK(uv_timer_start(&ticker, send_byte, 1, 0));
  CHECK_NE(uv_run(LOOP, UV_RUN_DEFAULT), 0);
  CHECK_EQ(echoes, 10);
  chain_goes_on = false;
  finish_loop(LOOP);
}

static void stat_again(uv_fs_t* request) {
  uv_fs_req_cleanup(request);
  if (chain_goes_on)
    CHECK_OK(uv_fs_stat(LOOP, request, ".", stat_again));
}

static void work_again(uv_work_t* request, int status) {
  if (chain_goes_on)
    CHECK_OK(uv_queue_work(LOOP, request, empty_job, work_again));
}

static void send_again(uv_async_t* handle) {
  CHECK_OK(uv_async_send(handle));
}

static void start_again(uv_timer_t* handle) {
  CHECK_OK(uv_timer_start(handle, start_again, 0, 0));
}

static void stay_idle(uv_idle_t* handle) {}

TEST(a_chain_of_file_requests_starves_nothing) {
  CHECK_OK(uv_fs_stat(LOOP, &file_request, ".", stat_again));
  check_room_for_timers_sockets_and_stop();
}

TEST(a_chain_of_jobs_starves_nothing) {
  work_again(&work, 0);
  check_room_for_timers_sockets_and_stop();
}

TEST(a_chain_of_async_sends_starves_nothing) {
  CHECK_OK(uv_async_init(LOOP, &async, send_again));
  send_again(&async);
  check_room_for_timers_sockets_and_stop();
}

TEST(a_chain_of_zero_timers_starves_nothing) {
  CHECK_OK(uv_timer_init(LOOP, &timer));
  start_again(&timer);
  check_room_for_timers_sockets_and_stop();
}

TEST(an_idle_handle_starves_nothing) {
  uv_idle_t idle;
  CHECK_OK(uv_idle_init(LOOP, &idle));
  CHECK_OK(uv_idle_start(&idle, stay_idle));
  check_room_for_timers_sockets_and_stop();
}

/* ---- Sleep ---- */

static void never(uv_timer_t* handle) {
  FAIL("the distant timer fired");
}

static long sleeps_so_far(void) {
  struct rusage usage;
  SYS(getrusage(RUSAGE_SELF, &usage));
  return usage.ru_nvcsw;
}

TEST(after_a_burst_of_work_no_thread_spins_or_wakes) {
  needs_real_kernel("an emulator has threads of its own");
  needs_no_sanitizer("a sanitizer has threads of its own");
  static uv_work_t jobs[5000];
  static uv_fs_t stats[500];
  /* With a set size there are no spare threads, which wake once more to retire. */
  setenv("UV_THREADPOOL_SIZE", "4", 1);
  for (int i = 0; i < COUNT(jobs); i++)
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], empty_job, NULL));
  for (int i = 0; i < COUNT(stats); i++)
    CHECK_OK(uv_fs_stat(LOOP, &stats[i], ".", uv_fs_req_cleanup));
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_timer_start(&timer, never, 3600000, 0));
  uv_unref(HANDLE(&timer));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  wait_until_other_threads_sleep();

  long before = sleeps_so_far();
  CHECK_LE(run_for(700), 3);
  CHECK_GE(sleeps_so_far() - before, 1);
  CHECK_LE(sleeps_so_far() - before, 4);
  finish_loop(LOOP);
}

static uv_sem_t gate;
static int replies;

static void compute_for(uint64_t microseconds) {
  for (uint64_t end = uv_hrtime() + microseconds * 1000; uv_hrtime() < end;)
    continue;
}

static void compute_briefly(uv_work_t* job) {
  compute_for(20);
}

static void wait_at_the_gate(uv_work_t* job) {
  uv_sem_wait(&gate);
}

static void count_reply(uv_work_t* job, int status) {
  replies++;
}

/* Behind short jobs, workers put off waking the loop, and a thread watches over them. */
TEST(long_jobs_after_short_ones_hold_up_no_reply_and_wake_no_thread) {
  enum { SHORT_JOBS = 3000, LONG_JOBS = 20 };
  static uv_work_t jobs[SHORT_JOBS + LONG_JOBS];
  needs_real_kernel("an emulator has threads of its own");
  needs_no_sanitizer("a sanitizer has threads of its own");
  CHECK_OK(uv_sem_init(&gate, 0));
  for (int i = 0; i < COUNT(jobs); i++)
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], i < SHORT_JOBS ? compute_briefly : wait_at_the_gate,
                           count_reply));
  RUN_UNTIL(replies == SHORT_JOBS);

  uv_sleep(100);
  long sleeps = sleeps_so_far();
  uv_sleep(500);
  /* There is room for this thread's sleep, and for a spare one to retire. */
  CHECK_LT(sleeps_so_far() - sleeps, 10);
  for (int i = 0; i < LONG_JOBS; i++)
    uv_sem_post(&gate);
  finish_loop(LOOP);
}

enum { SLOW_REPLIES = 3000, SLOW_CHAINS = 32 };

static void open_the_gate(uv_work_t* job) {
  uv_sem_post(&gate);
}

static void reply_slowly(uv_work_t* job, int status) {
  compute_briefly(job);
  if (++replies > SLOW_REPLIES)
    return;
  bool waits = replies % 101 == 0;
  CHECK_OK(uv_queue_work(LOOP, job, waits ? open_the_gate : empty_job, reply_slowly));
  if (waits)
    uv_sem_wait(&gate);
}

/* With slow callbacks, the loop wakes one worker for several jobs. */
TEST(a_callback_may_wait_for_the_job_that_it_has_queued) {
  static uv_work_t jobs[SLOW_CHAINS];
  CHECK_OK(uv_sem_init(&gate, 0));
  for (int i = 0; i < SLOW_CHAINS; i++)
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], empty_job, reply_slowly));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(replies, SLOW_REPLIES + SLOW_CHAINS);
  finish_loop(LOOP);
}

static uv_barrier_t meeting;

static void meet(uv_work_t* job) {
  uv_barrier_wait(&meeting);
}

static void reply_slowly_and_meet(uv_work_t* job, int status) {
  static uv_work_t meeters[SLOW_REPLIES / 500][4];
  compute_for(60);
  if (++replies > SLOW_REPLIES)
    return;
  CHECK_OK(uv_queue_work(LOOP, job, compute_briefly, reply_slowly_and_meet));
  if (replies % 500 != 0)
    return;
  for (int i = 0; i < 4; i++)
    CHECK_OK(uv_queue_work(LOOP, &meeters[replies / 500 - 1][i], meet, NULL));
  uv_barrier_wait(&meeting);
}

/* One worker keeps up with such a loop, so the others are left asleep. */
TEST(four_jobs_run_at_once_after_callbacks_that_took_longer_than_their_jobs) {
  static uv_work_t jobs[SLOW_CHAINS];
  CHECK_OK(uv_barrier_init(&meeting, 5));
  for (int i = 0; i < SLOW_CHAINS; i++)
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], compute_briefly, reply_slowly_and_meet));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(replies, SLOW_REPLIES + SLOW_CHAINS);
  finish_loop(LOOP);
}

enum { QUICK_REPLIES = 5000, QUICK_CHAINS = 32 };

static void compute_a_moment(uv_work_t* job) {
  compute_for(2);
}

static void refill_and_then_block(uv_work_t* job, int status) {
  if (++replies <= QUICK_REPLIES)
    CHECK_OK(uv_queue_work(LOOP, job, compute_a_moment, refill_and_then_block));
  else
    CHECK_OK(uv_queue_work(LOOP, job, wait_at_the_gate, NULL));
}

/* While the loop refills the queue, one worker leaves it to another to wake the loop. */
TEST(no_reply_is_held_up_when_a_stream_of_jobs_turns_to_blocking) {
  static uv_work_t jobs[QUICK_CHAINS];
  CHECK_OK(uv_sem_init(&gate, 0));
  for (int round = 0; round < 10; round++, replies = 0) {
    for (int i = 0; i < QUICK_CHAINS; i++)
      CHECK_OK(uv_queue_work(LOOP, &jobs[i], compute_a_moment, refill_and_then_block));
    RUN_UNTIL(replies == QUICK_REPLIES + QUICK_CHAINS);
    for (int i = 0; i < QUICK_CHAINS; i++)
      uv_sem_post(&gate);
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  }
  finish_loop(LOOP);
}

static __thread long sleeps_at_last_job = -1;
static int jobs_after_a_sleep;

static void see_if_the_worker_slept(uv_work_t* job) {
  struct rusage usage;
  SYS(getrusage(RUSAGE_THREAD, &usage));
  jobs_after_a_sleep += usage.ru_nvcsw > sleeps_at_last_job;
  sleeps_at_last_job = usage.ru_nvcsw;
}

/* A worker that spun through the gaps would never sleep. Load can hide only some of the sleeps. */
TEST(workers_sleep_between_the_jobs_of_a_trickle) {
  for (int i = 0; i < 200; i++) {
    CHECK_OK(uv_queue_work(LOOP, &work, see_if_the_worker_slept, NULL));
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    run_for(2);
  }
  CHECK_GE(jobs_after_a_sleep, 100);
  finish_loop(LOOP);
}

static cpu_set_t loops_cpus;

static void check_cpus(uv_work_t* job) {
  cpu_set_t own;
  SYS(sched_getaffinity(0, sizeof own, &own));
  CHECK(CPU_EQUAL(&own, &loops_cpus));
}

/* Where waking is slow, a lone job's worker is woken on the loop's core. */
TEST(a_lone_job_may_use_every_cpu) {
  setenv("UVITE_SPIN", "0", 1);
  setenv("UVITE_TETHER", "1", 1);
  SYS(sched_getaffinity(0, sizeof loops_cpus, &loops_cpus));
  for (int i = 0; i < 3000; i++) {
    CHECK_OK(uv_queue_work(LOOP, &work, check_cpus, NULL));
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  }
  finish_loop(LOOP);
}

TEST(nothing_spins_under_a_quota_of_one_cpu) {
  enum { JOBS = 5000 };
  needs_real_kernel("an emulator has threads of its own");
  enter_mount_namespace();
  write_file("groups", "0::/\n");
  SYS(mount("groups", "/proc/self/cgroup", NULL, MS_BIND, NULL));
  SYS(mount("none", "/sys/fs/cgroup", "tmpfs", 0, NULL));
  write_file("/sys/fs/cgroup/cpu.max", "100000 100000\n");
  for (int i = 0; i < JOBS; i++) {
    CHECK_OK(uv_queue_work(LOOP, &work, compute_a_moment, NULL));
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  }
  CHECK_GE(sleeps_so_far(), JOBS / 10);
  finish_loop(LOOP);
}

/* ---- Embedding ---- */

static bool arrived;
static int links_left;

static void async_arrived(uv_async_t* handle) {
  arrived = true;
}

static void work_arrived(uv_work_t* request, int status) {
  arrived = true;
}

static void file_arrived(uv_fs_t* request) {
  uv_fs_req_cleanup(request);
  if (links_left-- > 0)
    CHECK_OK(uv_fs_stat(LOOP, request, ".", file_arrived));
  else
    arrived = true;
}

/* Waits as an embedder does until the event arrives, and checks that quiet follows. */
static void pump(void) {
  struct pollfd backend = {.fd = uv_backend_fd(LOOP), .events = POLLIN};
  for (arrived = false; !arrived; run_turns(1))
    SYS(poll(&backend, 1, uv_backend_timeout(LOOP)));
  for (int turn = 0; SYS(poll(&backend, 1, 0)) || uv_backend_timeout(LOOP) != -1; turn++) {
    CHECK_LT(turn, 5);
    run_turns(1);
  }
}

static void nap(uv_work_t* request) {
  uv_sleep(2);
}

static void send_later(void* handle) {
  uv_sleep(2);
  CHECK_OK(uv_async_send(handle));
}

static void send_in_check(uv_check_t* check) {
  CHECK_OK(uv_check_stop(check));
  CHECK_OK(uv_async_send(&async));
}

TEST(an_embedder_is_woken_for_async_sends) {
  uv_check_t check;
  uv_thread_t sender;
  CHECK_OK(uv_async_init(LOOP, &async, async_arrived));
  CHECK_OK(uv_check_init(LOOP, &check));
  for (int round = 0; round < 20; round++) {
    CHECK_OK(uv_async_send(&async));
    pump();
    CHECK_OK(uv_thread_create(&sender, send_later, &async));
    pump();
    CHECK_OK(uv_thread_join(&sender));
    CHECK_OK(uv_check_start(&check, send_in_check));
    run_turns(1);
    pump();
  }
  finish_loop(LOOP);
}

TEST(an_embedder_is_woken_for_completions) {
  char byte;
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  write_file("file", "x");
  int file = SYS(open("file", O_RDONLY));
  CHECK_OK(uv_async_init(LOOP, &async, NULL));
  for (int round = 0; round < 20; round++) {
    CHECK_OK(uv_queue_work(LOOP, &work, nap, work_arrived));
    pump();
    CHECK_OK(uv_fs_read(LOOP, &file_request, file, &buffer, 1, 0, file_arrived));
    pump();
    links_left = 50;
    CHECK_OK(uv_fs_stat(LOOP, &file_request, ".", file_arrived));
    pump();
  }
  finish_loop(LOOP);
}

static void byte_arrived(uv_poll_t* poll, int status, int events) {
  CHECK_OK(uv_poll_stop(poll));
  arrived = true;
}

TEST(an_embedder_is_woken_for_a_descriptor_watched_between_runs) {
  uv_poll_t poll;
  CHECK_OK(uv_async_init(LOOP, &async, NULL));
  SYS(pipe(ends));
  send_byte(NULL);
  CHECK_OK(uv_poll_init(LOOP, &poll, ends[0]));
  for (int round = 0; round < 3; round++) {
    CHECK_OK(uv_poll_start(&poll, UV_READABLE, byte_arrived));
    pump();
  }
  finish_loop(LOOP);
}
