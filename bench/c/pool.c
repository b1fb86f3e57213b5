/* Empty jobs through the thread pool. The argument is how many are in flight. */
#include "bench.h"

static long in_flight;

static void work(uv_work_t* job) {
  job->data = job;
}

static void after_work(uv_work_t* job, int status) {
  REQUIRE(status == 0 && job->data == job);
  job->data = NULL;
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

ROW("pool/round-trip", jobs, 1)
ROW("pool/in-flight/500", jobs, 500)
