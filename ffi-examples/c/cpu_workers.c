/* Workers count primes, while a precise timer shows that the main loop stays responsive. */
#include "example.h"

enum { WORKERS = 2, LIMIT = 5000000, SLICE = 50000, BEAT_NS = 1000000 };

/* It belongs to the thread that was sent it last, so it needs no lock. */
struct job {
  unsigned first;
  unsigned primes;
};

/* ---- Each worker's thread ---- */

static bool is_prime(unsigned number) {
  for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0)
      return false;
  return number > 1;
}

static void do_job(uvite_channel_t* channel, int status, void* message) {
  struct job* job = message;
  if (status < 0)
    return;
  for (unsigned number = job->first; number < job->first + SLICE; number++)
    job->primes += is_prime(number);
  CHECK(uvite_channel_send(channel, job));
}

static void start_worker(uvite_channel_t* channel, void* unused) {
  CHECK(uvite_channel_read_start(channel, do_job));
}

/* ---- The main thread ---- */

static unsigned next_number;
static unsigned primes;
static unsigned beats;

static void give_job(uvite_worker_t* worker) {
  if (next_number >= LIMIT) {
    uvite_worker_stop(worker);
    return;
  }
  struct job* job = allocate(sizeof *job);
  job->first = next_number;
  next_number += SLICE;
  CHECK(uvite_channel_send(CHANNEL(worker), job));
}

static void on_result(uvite_channel_t* channel, int status, void* message) {
  if (status < 0)
    return;
  primes += ((struct job*)message)->primes;
  free(message);
  give_job((uvite_worker_t*)channel);
}

static void on_worker_exit(uvite_worker_t* worker, int status) {
  uv_close(HANDLE(worker), free_handle);
}

static void free_job(uvite_worker_t* worker, void* job, int from_worker) {
  free(job);
}

static void on_beat(uvite_hrtimer_t* timer) {
  beats++;
}

int main(void) {
  uv_loop_t* loop = uv_default_loop();
  uvite_worker_options_t options = {
      .start_cb = start_worker, .exit_cb = on_worker_exit, .undelivered_cb = free_job};
  for (int i = 0; i < WORKERS; i++) {
    uvite_worker_t* worker = allocate(sizeof *worker);
    CHECK(uvite_worker_start(loop, worker, &options));
    CHECK(uvite_channel_read_start(CHANNEL(worker), on_result));
    give_job(worker);
  }

  uvite_hrtimer_t heart;
  uint64_t start = uv_hrtime();
  CHECK(uvite_hrtimer_init(loop, &heart));
  CHECK(uvite_hrtimer_start(&heart, on_beat, BEAT_NS, BEAT_NS));
  uv_unref(HANDLE(&heart));
  uv_run(loop, UV_RUN_DEFAULT);

  printf("%u primes below %d\n", primes, LIMIT);
  printf("the loop kept %u of %u beats\n", beats, (unsigned)((uv_hrtime() - start) / BEAT_NS));
}
