/* Memory and descriptors. The first third of a run warms up; the last is held against the second.
 */

#include <sys/param.h>

#include "soak.h"

/* What differs from one moment to the next with no leak at all. */
enum { BYTES_OF_NOISE = 2 << 20, DESCRIPTORS_OF_NOISE = CONNECTIONS / 50 };

static struct {
  size_t memory;
  int descriptors;
} peaks[3];

static uint64_t start;
static uint64_t length;

static void sample(uv_timer_t* timer) {
  size_t memory;
  int third = (uv_now(LOOP) - start) * 3 / length;
  if (third >= COUNT(peaks))
    return;
  CHECK_OK(uv_resident_set_memory(&memory));
  int descriptors = count_descriptors();
  if (memory > peaks[third].memory)
    peaks[third].memory = memory;
  if (descriptors > peaks[third].descriptors)
    peaks[third].descriptors = descriptors;
}

void start_gauges(int seconds) {
  static uv_timer_t timer;
  start = uv_now(LOOP);
  length = seconds * 1000ull;
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_timer_start(&timer, sample, 500, 1000));
  uv_unref(HANDLE(&timer));
}

void report_gauges(const char* process) {
  printf("%s, at most in each third: %zu, %zu and %zu KiB; %d, %d and %d descriptors\n", process,
         peaks[0].memory >> 10, peaks[1].memory >> 10, peaks[2].memory >> 10, peaks[0].descriptors,
         peaks[1].descriptors, peaks[2].descriptors);
  CHECK_GT(peaks[2].descriptors, CONNECTIONS / 2);
  CHECK_LE(peaks[2].descriptors, MAX(peaks[1].descriptors, CONNECTIONS) + DESCRIPTORS_OF_NOISE);
  CHECK_LE(peaks[2].memory, peaks[1].memory + BYTES_OF_NOISE);
}
