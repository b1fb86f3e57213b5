/* The thread pool: uv_queue_work, uv_cancel and the pool's size. */
#include "test.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

static uv_work_t jobs[100000];
static uv_sem_t entered;
static uv_sem_t released;
static int finished;

static void count_finished(uv_work_t* job, int status) {
  CHECK_OK(status);
  finished++;
}

static void hold(uv_work_t* job) {
  uv_sem_post(&entered);
  uv_sem_wait(&released);
}

static void occupy_workers(int count) {
  CHECK_OK(uv_sem_init(&entered, 0));
  CHECK_OK(uv_sem_init(&released, 0));
  for (int i = 0; i < count; i++) {
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], hold, NULL));
    uv_sem_wait(&entered);
  }
}

static void release_workers(int count) {
  for (int i = 0; i < count; i++)
    uv_sem_post(&released);
}

TEST(bad_arguments) {
  uv_write_t write = {.type = UV_WRITE};
  CHECK_EQ(uv_queue_work(LOOP, jobs, NULL, count_finished), UV_EINVAL);
  CHECK_EQ(uv_cancel(REQ(&write)), UV_EINVAL);
  CHECK(!uv_loop_alive(LOOP));
  finish_loop(LOOP);
}

static void queue_again(uv_work_t* job, int status) {
  count_finished(job, status);
  CHECK_EQ(uv_cancel(REQ(job)), UV_EBUSY);
  if (finished < 1000)
    CHECK_OK(uv_queue_work(job->loop, job, empty_job, queue_again));
}

TEST(a_request_may_be_queued_again_from_its_callback) {
  CHECK_OK(uv_queue_work(LOOP, jobs, empty_job, queue_again));
  finish_loop(LOOP);
  CHECK_EQ(finished, 1000);
}

static uv_barrier_t meeting;

static void meet_the_others(uv_work_t* job) {
  uv_thread_t self = uv_thread_self();
  CHECK(!uv_thread_equal(&self, job->data));
  uv_barrier_wait(&meeting);
}

TEST(four_jobs_run_at_once_whether_the_workers_were_awake_or_asleep) {
  uv_thread_t loop_thread = uv_thread_self();
  CHECK_OK(uv_barrier_init(&meeting, 5));
  for (int round = 0; round < 400; round++) {
    for (int i = 0; i < 4; i++) {
      jobs[i].data = &loop_thread;
      CHECK_OK(uv_queue_work(LOOP, &jobs[i], meet_the_others, count_finished));
    }
    uv_barrier_wait(&meeting);
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    if (round % 4 == 0)
      usleep(round % 64 ? round % 200 : 5000);
  }
  CHECK_EQ(finished, 1600);
  finish_loop(LOOP);
}

static void check_jobs_at_once(int count) {
  occupy_workers(count);
  CHECK_OK(uv_queue_work(LOOP, &jobs[count], hold, NULL));
  run_for(50);
  CHECK_EQ(uv_sem_trywait(&entered), UV_EAGAIN);
  release_workers(count + 1);
  finish_loop(LOOP);
}

TEST(a_fifth_job_waits) {
  check_jobs_at_once(4);
}

TEST(a_size_that_is_set_is_exact) {
  setenv("UV_THREADPOOL_SIZE", "9", 1);
  check_jobs_at_once(9);
}

static int started;

static void start_in_turn(uv_work_t* job) {
  CHECK_EQ(job - jobs, ++started);
}

static void finish_in_turn(uv_work_t* job, int status) {
  count_finished(job, status);
  CHECK_EQ(job - jobs, finished);
}

TEST(one_thread_keeps_order_however_many_are_queued) {
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  occupy_workers(1);
  for (int i = 1; i < COUNT(jobs); i++) {
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], start_in_turn, finish_in_turn));
    if (i == 70000)
      release_workers(1);
  }
  finish_loop(LOOP);
  CHECK_EQ(finished, COUNT(jobs) - 1);
}

TEST(one_thread_keeps_order_across_loops) {
  uv_loop_t* loops[] = {LOOP, uv_loop_new()};
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  for (int i = 1; i < 4000; i += 2) {
    CHECK_OK(uv_queue_work(loops[0], &jobs[i], start_in_turn, NULL));
    CHECK_OK(uv_queue_work(loops[1], &jobs[i + 1], start_in_turn, NULL));
    CHECK_OK(uv_run(loops[0], UV_RUN_DEFAULT));
    CHECK_OK(uv_run(loops[1], UV_RUN_DEFAULT));
  }
  CHECK_EQ(started, 4000);
  uv_loop_delete(loops[1]);
  finish_loop(LOOP);
}

static void never(uv_work_t* job) {
  FAIL("a cancelled job ran");
}

static void count_cancelled(ssize_t status) {
  CHECK_EQ(status, UV_ECANCELED);
  finished++;
}

static void job_cancelled(uv_work_t* job, int status) {
  count_cancelled(status);
  memset(job, 0xa5, sizeof *job);
}

static void file_cancelled(uv_fs_t* request) {
  count_cancelled(request->result);
  uv_fs_req_cleanup(request);
}

TEST(cancelled_requests_have_no_effect_and_need_no_worker) {
  uv_fs_t files[5];
  char byte = '-';
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  write_file("file", "x");
  int file = SYS(open("file", O_RDONLY));
  setenv("UV_THREADPOOL_SIZE", "4", 1);
  occupy_workers(4);
  CHECK_OK(uv_fs_stat(LOOP, &files[0], "file", file_cancelled));
  CHECK_OK(uv_fs_fstat(LOOP, &files[1], file, file_cancelled));
  CHECK_OK(uv_fs_read(LOOP, &files[2], file, &buffer, 1, -1, file_cancelled));
  CHECK_OK(uv_fs_open(LOOP, &files[3], "file", O_WRONLY | O_TRUNC, 0, file_cancelled));
  CHECK_OK(uv_fs_close(LOOP, &files[4], file, file_cancelled));
  CHECK_OK(uv_queue_work(LOOP, &jobs[4], never, job_cancelled));
  run_turns(1);
  for (int i = 0; i < COUNT(files); i++)
    CHECK_OK(uv_cancel(REQ(&files[i])));
  CHECK_OK(uv_cancel(REQ(&jobs[4])));
  CHECK_EQ(uv_cancel(REQ(&jobs[0])), UV_EBUSY);
  CHECK_EQ(finished, 0);
  RUN_UNTIL(finished == 6);
  release_workers(4);
  finish_loop(LOOP);
  CHECK_EQ(byte, '-');
  CHECK_EQ(read(file, &byte, 1), 1);
}

static void address_cancelled(uv_getaddrinfo_t* request, int status, struct addrinfo* list) {
  CHECK(!list);
  note("%s", status_name(status));
}

static void name_cancelled(uv_getnameinfo_t* request, int status, const char* host,
                           const char* service) {
  CHECK(!host && !service);
  note("%s", status_name(status));
}

static void random_cancelled(uv_random_t* request, int status, void* buffer, size_t length) {
  note("%s", status_name(status));
}

TEST(look_ups_and_random_bytes_can_be_cancelled) {
  uv_getaddrinfo_t by_name;
  uv_getnameinfo_t by_address;
  uv_random_t random;
  char byte;
  struct sockaddr_in address = loopback(80);
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  occupy_workers(1);
  CHECK_OK(uv_getaddrinfo(LOOP, &by_name, address_cancelled, "127.0.0.1", NULL, NULL));
  CHECK_OK(uv_getnameinfo(LOOP, &by_address, name_cancelled, ADDRESS(&address), NI_NUMERICHOST));
  CHECK_OK(uv_random(LOOP, &random, &byte, 1, 0, random_cancelled));
  CHECK_OK(uv_cancel(REQ(&by_name)));
  CHECK_OK(uv_cancel(REQ(&by_address)));
  CHECK_OK(uv_cancel(REQ(&random)));
  release_workers(1);
  finish_loop(LOOP);
  CHECK_NOTES("EAI_CANCELED EAI_CANCELED ECANCELED");
}

static void note_run(uv_work_t* job) {
  note("%s", (const char*)job->data);
}

static void queue_named(uv_work_t* job, const char* name) {
  job->data = (void*)name;
  CHECK_OK(uv_queue_work(LOOP, job, note_run, NULL));
}

TEST(a_cancelled_request_may_be_unmapped_or_reused_while_the_pool_is_stuck) {
  uv_work_t* mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  occupy_workers(1);
  CHECK_OK(uv_queue_work(LOOP, mapped, never, job_cancelled));
  CHECK_OK(uv_cancel(REQ(mapped)));
  RUN_UNTIL(finished == 1);
  SYS(mprotect(mapped, 4096, PROT_NONE));
  for (int round = 2; round <= 4; round++) {
    CHECK_OK(uv_queue_work(LOOP, &jobs[1], never, job_cancelled));
    CHECK_OK(uv_cancel(REQ(&jobs[1])));
    RUN_UNTIL(finished == round);
  }
  queue_named(&jobs[2], "first");
  queue_named(&jobs[1], "reused");
  queue_named(&jobs[3], "last");
  release_workers(1);
  finish_loop(LOOP);
  CHECK_NOTES("first reused last");
}

static atomic_int runs[20000];
static int cancel_results[COUNT(runs)];

static void count_run(uv_work_t* job) {
  runs[job - jobs]++;
}

static void check_ran_or_was_cancelled(uv_work_t* job, int status) {
  bool cancelled = cancel_results[job - jobs] == 0;
  CHECK_EQ(status, cancelled ? UV_ECANCELED : 0);
  CHECK_EQ(runs[job - jobs], !cancelled);
  finished++;
}

TEST(a_cancel_that_races_a_worker_has_one_winner) {
  for (int i = 0; i < COUNT(runs); i++) {
    CHECK_OK(uv_queue_work(LOOP, &jobs[i], count_run, check_ran_or_was_cancelled));
    for (volatile int step = 0; step < i % 500; step++) {
    }
    cancel_results[i] = uv_cancel(REQ(&jobs[i]));
  }
  finish_loop(LOOP);
  CHECK_EQ(finished, COUNT(runs));
}

static __thread uv_loop_t* own_loop;
static __thread int own_completions;

static void count_own(uv_work_t* job, int status) {
  CHECK_PTR(job->loop, own_loop);
  own_completions++;
}

static void use_short_lived_loops(void* unused) {
  for (int round = 1; round <= 500; round++) {
    uv_work_t three[3];
    own_loop = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_OK(uv_loop_init(own_loop));
    for (int i = 0; i < 3; i++)
      CHECK_OK(uv_queue_work(own_loop, &three[i], empty_job, count_own));
    while (uv_run(own_loop, UV_RUN_NOWAIT))
      usleep(1);
    CHECK_EQ(own_completions, 3 * round);
    CHECK_OK(uv_loop_close(own_loop));
    SYS(mprotect(own_loop, 4096, PROT_NONE));
  }
}

TEST(no_worker_touches_a_loop_after_its_last_callback) {
  uv_thread_t threads[3];
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_create(&threads[i], use_short_lived_loops, NULL));
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_join(&threads[i]));
}

/* On one CPU, the loop then runs as soon as this worker has woken it. */
static void give_way_to_the_loop(uv_work_t* job) {
  SYS(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0}));
  usleep(200);
}

/* Programs that are about to end often leave a loop on a stack that has gone. */
TEST(no_worker_touches_a_finished_loop_that_was_never_closed) {
  needs_no_sanitizer("each loop leaks");
  cpu_set_t one_cpu;
  CPU_ZERO(&one_cpu);
  CPU_SET(sched_getcpu(), &one_cpu);
  SYS(sched_setaffinity(0, sizeof one_cpu, &one_cpu));
  for (int round = 1; round <= 100; round++) {
    own_loop = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_OK(uv_loop_init(own_loop));
    CHECK_OK(uv_queue_work(own_loop, jobs, give_way_to_the_loop, count_own));
    CHECK_OK(uv_run(own_loop, UV_RUN_DEFAULT));
    CHECK_EQ(own_completions, round);
    SYS(mprotect(own_loop, 4096, PROT_NONE));
  }
}

static void use_a_deep_stack(uv_work_t* job) {
  volatile char frame[6 << 20];
  for (size_t i = sizeof frame; i > 0; i -= 4096)
    frame[i - 1] = 1;
}

TEST(workers_have_stacks_of_eight_megabytes) {
  CHECK_OK(uv_queue_work(LOOP, jobs, use_a_deep_stack, count_finished));
  finish_loop(LOOP);
  CHECK_EQ(finished, 1);
}

enum { SCRATCH_BLOCKS = 4, SCRATCH_BLOCK_SIZE = 64 * 1024 };

static int jobs_with_faults;

static long page_faults_of_thread(void) {
  struct rusage usage;
  SYS(getrusage(RUSAGE_THREAD, &usage));
  return usage.ru_minflt;
}

static void use_scratch_memory(uv_work_t* job) {
  long faults = page_faults_of_thread();
  volatile char* blocks[SCRATCH_BLOCKS];
  for (int i = 0; i < SCRATCH_BLOCKS; i++) {
    blocks[i] = malloc(SCRATCH_BLOCK_SIZE);
    for (int at = 0; at < SCRATCH_BLOCK_SIZE; at += 4096)
      blocks[i][at] = 1;
  }
  for (int i = 0; i < SCRATCH_BLOCKS; i++)
    free((char*)blocks[i]);
  jobs_with_faults += page_faults_of_thread() > faults;
}

/* zlib allocates about this much for each stream. */
IMPROVEMENT(workers_keep_their_scratch_memory_between_jobs) {
  enum { JOBS = 2000 };
  needs_real_kernel("an emulator has page faults of its own");
  needs_no_sanitizer("a sanitizer has its own allocator");
  for (int i = 0; i < JOBS; i++) {
    CHECK_OK(uv_queue_work(LOOP, jobs, use_scratch_memory, count_finished));
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  }
  CHECK_LT(jobs_with_faults, JOBS / 4);
  finish_loop(LOOP);
}

IMPROVEMENT(a_negative_size_gives_the_default) {
  setenv("UV_THREADPOOL_SIZE", "-1", 1);
  check_jobs_at_once(4);
}

static void note_file_result(uv_fs_t* request) {
  note("%s", request->fs_type == UV_FS_MKDIR ? "mkdir" : "read");
  CHECK_OK(request->result);
  uv_fs_req_cleanup(request);
}

IMPROVEMENT(stuck_reads_do_not_hold_up_other_file_requests) {
  uv_fs_t requests[5];
  char byte;
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  int ends[2];
  SYS(pipe(ends));
  for (int i = 0; i < 4; i++)
    CHECK_OK(uv_fs_read(LOOP, &requests[i], ends[0], &buffer, 1, -1, note_file_result));
  CHECK_OK(uv_fs_mkdir(LOOP, &requests[4], "folder", 0700, note_file_result));
  RUN_UNTIL(noted("mkdir"));
  close(ends[1]);
  finish_loop(LOOP);
  CHECK_NOTES("mkdir read read read read");
}

IMPROVEMENT(long_jobs_do_not_hold_up_file_requests) {
  uv_fs_t request;
  occupy_workers(4);
  CHECK_OK(uv_fs_mkdir(LOOP, &request, "folder", 0700, note_file_result));
  RUN_UNTIL(noted("mkdir"));
  release_workers(4);
  finish_loop(LOOP);
}

static void keep_status(uv_work_t* job, int status) {
  *(int*)job->data = status;
  finished++;
}

/* Returns the job's status, from wherever it was reported. */
static int queue_with_spare_address_space(long mebibytes) {
  needs_real_kernel("an emulator ignores RLIMIT_AS");
  needs_no_sanitizer("a sanitizer needs address space of its own");
  int status = 1;
  uv_loop_t* loop = LOOP;
  long used = atol(read_file("/proc/self/statm")) * getpagesize();
  struct rlimit limit = {used + (mebibytes << 20), RLIM_INFINITY};
  SYS(setrlimit(RLIMIT_AS, &limit));
  jobs[0].data = &status;
  int refusal = uv_queue_work(loop, jobs, count_run, keep_status);
  finish_loop(loop);
  CHECK_EQ(finished, refusal == 0);
  CHECK_EQ(runs[0], status == 0);
  return refusal ? refusal : status;
}

IMPROVEMENT(work_runs_on_the_threads_that_could_be_made) {
  CHECK_OK(queue_with_spare_address_space(20));
}

IMPROVEMENT(work_runs_or_fails_cleanly_when_no_thread_can_be_made) {
  CHECK_LE(queue_with_spare_address_space(2), 0);
}
