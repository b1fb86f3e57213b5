/* A preloaded library that records whose code makes a process's event loops.
 *
 * That a libuv is mapped proves nothing: a program may have another built in.
 * But every loop begins with epoll_create1, so the object from which that call
 * comes is the libuv at work. Each new caller adds "PID PATH" to WITNESS_LOG. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

static void record(void* caller) {
  const char* log = getenv("WITNESS_LOG");
  Dl_info symbol;
  struct link_map* object;
  if (log == NULL || !dladdr1(caller, &symbol, (void**)&object, RTLD_DL_LINKMAP))
    return;
  char* path = realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", NULL);
  int fd = open(log, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (path != NULL)
    dprintf(fd, "%d %s\n", getpid(), path);
  close(fd);
  free(path);
}

int epoll_create1(int flags) {
  static void* _Atomic last_caller;
  void* caller = __builtin_return_address(0);
  if (atomic_exchange(&last_caller, caller) != caller)
    record(caller);
  return syscall(SYS_epoll_create1, flags);
}
