/* Stands in for the C library's clock. */
#include "differential.h"

#include <sys/syscall.h>

uint64_t fake_nanoseconds = 1000000000000000000;
__thread bool clock_is_fake;

int clock_gettime(clockid_t clock, struct timespec* time) {
  if (!clock_is_fake)
    return syscall(SYS_clock_gettime, clock, time);
  time->tv_sec = fake_nanoseconds / 1000000000;
  time->tv_nsec = fake_nanoseconds % 1000000000;
  return 0;
}
