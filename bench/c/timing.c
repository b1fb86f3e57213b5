/* The clocks, the warm-up, and the line of JSON that a run prints. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include "bench.h"

enum {
  MAX_SAMPLES = 1 << 17,
  /* Reading the clock would be a good part of the fastest operations, so only
   * some round trips are timed, and the deadline is seldom looked at. */
  SAMPLE_EVERY = 5,
  LOOK_EVERY_NS = 500 * 1000,
  HUGE_BATCH = 100 * 1000,
};

static bool measuring;
static uint64_t measure_ns;
static uint64_t deadline;
static uint64_t done;
static uint64_t next_look;
static uint64_t last_look_ns;
static uint64_t stride = 1;
/* While the clocks run these hold the total so far minus the last reading. */
static uint64_t wall_ns;
static uint64_t cpu_ns;
static uint64_t samples[MAX_SAMPLES];
static size_t sampled;

static uint64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

uint64_t now_ns(void) {
  return read_clock(CLOCK_MONOTONIC);
}

/* All threads, and the children that have been waited for. */
static uint64_t cpu_used_ns(void) {
  struct rusage children;
  struct timeval total;
  getrusage(RUSAGE_CHILDREN, &children);
  timeradd(&children.ru_utime, &children.ru_stime, &total);
  uint64_t children_ns = (total.tv_sec * UINT64_C(1000000) + total.tv_usec) * 1000;
  return read_clock(CLOCK_PROCESS_CPUTIME_ID) + children_ns;
}

void pause_clocks(void) {
  wall_ns += now_ns();
  cpu_ns += cpu_used_ns();
}

void resume_clocks(void) {
  cpu_ns -= cpu_used_ns();
  wall_ns -= now_ns();
}

void set_duration(double seconds) {
  measure_ns = seconds * 1e9;
}

void start_measuring(void) {
  measuring = true;
  deadline = now_ns() + measure_ns;
  done = 0;
  sampled = 0;
  wall_ns = 0;
  cpu_ns = 0;
  resume_clocks();
}

static int ascending(const void* left, const void* right) {
  uint64_t a = *(const uint64_t*)left;
  uint64_t b = *(const uint64_t*)right;
  return (a > b) - (a < b);
}

void finish_measuring(uint64_t operations) {
  pause_clocks();
  printf("{\"operations\": %" PRIu64, operations);
  printf(", \"wall_ns\": %" PRIu64 ", \"cpu_ns\": %" PRIu64, wall_ns, cpu_ns);
  printf(", \"wall_each\": %.1f", (double)wall_ns / operations);
  printf(", \"cpu_each\": %.1f", (double)cpu_ns / operations);
  if (sampled > 0) {
    size_t kept = sampled < MAX_SAMPLES ? sampled : MAX_SAMPLES;
    qsort(samples, kept, sizeof *samples, ascending);
    printf(", \"p50_ns\": %" PRIu64, samples[kept / 2]);
    printf(", \"p99_ns\": %" PRIu64, samples[kept * 99 / 100]);
  }
  puts("}");
  leave(0);
}

void finish_with_amount(double amount) {
  printf("{\"amount\": %f}\n", amount);
  leave(0);
}

/* The warm-up begins once the row is set up. One huge batch is warm-up enough. */
static uint64_t end_of_warm_up(uint64_t now) {
  return done >= HUGE_BATCH ? now : now + measure_ns / 5;
}

static void look_at_the_clock(void) {
  uint64_t now = now_ns();
  if (deadline == 0)
    deadline = end_of_warm_up(now);
  if (now - last_look_ns < LOOK_EVERY_NS)
    stride *= 2;
  else if (stride > 1)
    stride /= 2;
  last_look_ns = now;

  if (now >= deadline && measuring)
    finish_measuring(done);
  if (now >= deadline)
    start_measuring();
  next_look = done + stride;
}

void count(uint64_t operations) {
  done += operations;
  if (done >= next_look)
    look_at_the_clock();
}

void count_since(uint64_t began_ns) {
  samples[sampled++ % MAX_SAMPLES] = now_ns() - began_ns;
  count(1);
}

void count_round_trip(void) {
  static unsigned trips;
  static uint64_t began_ns;
  unsigned place = trips++ % SAMPLE_EVERY;
  if (place == 1)
    count_since(began_ns);
  else
    count(1);
  if (place == 0)
    began_ns = now_ns();
}
