/* Jobs through the thread pool. */
#include <unistd.h>

#include "bench.h"

enum { BLOCK_US = 200 };

static long in_flight;
static long blocks_one_in;
static uint64_t job_ns;
static uint64_t callback_ns;

static void work(uv_work_t* job) {
  static _Thread_local long done;
  compute_for(job_ns);
  if (blocks_one_in > 0 && ++done % blocks_one_in == 0)
    usleep(BLOCK_US);
  job->data = job;
}

static void after_work(uv_work_t* job, int status) {
  REQUIRE(status == 0 && job->data == job);
  job->data = NULL;
  compute_for(callback_ns);
  if (in_flight == 1)
    count_round_trip();
  else
    count(1);
  OK(uv_queue_work(job->loop, job, work, after_work));
}

static void jobs(long size) {
  uv_work_t* requests = zeroed(size, sizeof *requests);
  in_flight = size;
  for (long i = 0; i < size; i++)
    OK(uv_queue_work(uv_default_loop(), &requests[i], work, after_work));
  run_default_loop();
}

/* As in a server, every turn has to ask the kernel. */
static void jobs_beside_a_socket(long size) {
  watch_quiet_socket();
  jobs(size);
}

/* Each side waits about as long as the other works: near the cost of a sleep, spinning
 * stops paying. */
static void taking_turns(long microseconds) {
  job_ns = callback_ns = microseconds * 1000;
  jobs(1);
}

/* As in a scripting language, the callback is most of the work. */
static void slow_callbacks(long microseconds) {
  callback_ns = microseconds * 1000;
  jobs(1);
}

static void many_slow_callbacks(long size) {
  job_ns = 2000;
  callback_ns = 20000;
  jobs(size);
}

static void many_of_length(long microseconds) {
  job_ns = microseconds * 1000;
  jobs(200);
}

/* As among file calls on a cache with gaps. */
static void some_blocking(long one_in) {
  job_ns = 1000;
  blocks_one_in = one_in;
  jobs(32);
}

/* The next batch is queued when the last of its jobs is done. */
static void repeat_batch(long size, uv_work_cb job) {
  uv_work_t* requests = zeroed(size, sizeof *requests);
  for (;; count(size)) {
    for (long i = 0; i < size; i++)
      OK(uv_queue_work(uv_default_loop(), &requests[i], job, NULL));
    run_default_loop();
  }
}

static void batches(long size) {
  job_ns = 6000;
  repeat_batch(size, work);
}

static long trips_left;

static void nothing(uv_work_t* job) {
  (void)job;
}

static void next_trip(uv_work_t* job, int status) {
  OK(status);
  if (--trips_left > 0)
    OK(uv_queue_work(job->loop, job, nothing, next_trip));
}

/* With no warm-up, so this includes starting the pool and finding it a core. */
static void first_trips(long trips) {
  uv_work_t job;
  uv_loop_t* loop = uv_default_loop();
  trips_left = trips;
  start_measuring();
  OK(uv_queue_work(loop, &job, nothing, next_trip));
  run_default_loop();
  finish_measuring(trips);
}

static void burst(long size) {
  repeat_batch(size, nothing);
}

/* The workers take some of the jobs first. */
static void cancel_batches(long size) {
  uv_work_t* requests = zeroed(size, sizeof *requests);
  job_ns = 20000;
  for (;; count(size)) {
    for (long i = 0; i < size; i++)
      OK(uv_queue_work(uv_default_loop(), &requests[i], work, NULL));
    for (long i = 0; i < size; i++)
      uv_cancel((uv_req_t*)&requests[i]);
    run_default_loop();
  }
}

ROW("pool/round-trip", jobs, 1)
ROW("pool/round-trip/first-10000", first_trips, 10000)
ROW("pool/round-trip/with-socket", jobs_beside_a_socket, 1)
ROW("pool/in-flight/500", jobs, 500)
ROW("jobs/2us", many_of_length, 2)
ROW("jobs/20us", many_of_length, 20)
ROW("jobs/200us", many_of_length, 200)
ROW("jobs/slow-callbacks", many_slow_callbacks, 32)
ROW("jobs/some-block", some_blocking, 20)
ROW("jobs/batches/32", batches, 32)
ROW("jobs/batches/500", batches, 500)
ROW("jobs/burst/100000", burst, 100000)
ROW("jobs/cancel/10000", cancel_batches, 10000)
ROW("turns/2us", taking_turns, 2)
ROW("turns/4us", taking_turns, 4)
ROW("turns/6us", taking_turns, 6)
ROW("turns/8us", taking_turns, 8)
ROW("turns/12us", taking_turns, 12)
ROW("turns/20us", taking_turns, 20)
ROW("turns/50us", taking_turns, 50)
ROW("turns/slow-callbacks", slow_callbacks, 30)
ROW("turns/uneven", slow_callbacks, 18)
