/* The library closes descriptors with the raw call, which is no cancellation point. Unless it sees
 * that, ThreadSanitizer takes the next use of the number on another thread for a race. */

#include "test.h"

#ifdef __SANITIZE_THREAD__

#include <dlfcn.h>
#include <sys/syscall.h>

static long (*libcs_syscall)(long, ...);

__attribute__((constructor)) static void find_libcs_syscall(void) {
  libcs_syscall = dlsym(RTLD_NEXT, "syscall");
}

long visible_syscall(long number, long a, long b, long c, long d, long e,
                     long f) __asm__("syscall");

long visible_syscall(long number, long a, long b, long c, long d, long e, long f) {
  return number == SYS_close ? close(a) : libcs_syscall(number, a, b, c, d, e, f);
}

#endif
