/* Sanitizers and tools that fake the time wrap libc's waits, and have to see every sleep. */
#include "test.h"

#include <sys/epoll.h>
#include <sys/syscall.h>

static int longest_timeout;

int epoll_pwait(int fd, struct epoll_event* events, int most, int timeout, const sigset_t* mask) {
  if (timeout > longest_timeout)
    longest_timeout = timeout;
  return syscall(SYS_epoll_pwait, fd, events, most, timeout, mask, _NSIG / 8);
}

int epoll_wait(int fd, struct epoll_event* events, int most, int timeout) {
  return epoll_pwait(fd, events, most, timeout, NULL);
}

TEST(a_loop_with_only_a_timer_sleeps_in_the_wrapper) {
  for (int round = 0; round < 10 && longest_timeout == 0; round++)
    run_for(50);
  CHECK_GT(longest_timeout, 0);
  finish_loop(LOOP);
}
