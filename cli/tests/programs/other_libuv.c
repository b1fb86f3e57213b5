/* Stands in for a libuv that is not ours, as a library or built into a program. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>

int uv_loop_init(void) {
  return getenv("UV_THREADPOOL_SIZE") != NULL || epoll_create1(0) < 0;
}

int uv_default_loop(void) {
  return uv_loop_init();
}

int uv_run(void) {
  return 0;
}

int uv_from_the_future(void) {
  return 0;
}

#ifdef ENTRY
__attribute__((visibility("default"))) int ENTRY(void) {
  puts("own copy");
  return uv_loop_init();
}
#endif
