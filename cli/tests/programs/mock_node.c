/* Looks like an official Node.js from outside. FUNCTIONS lists its libuv, in which each returns 7. */
#include <stdio.h>
#include <sys/epoll.h>

#define DEFINE(name)                                                                               \
  __attribute__((noipa, aligned(16))) unsigned name(void) {                                        \
    return 7;                                                                                      \
  }
FUNCTIONS

const char configuration[] = "{\"enable_lto\": " LTO ", \"node_module_version\": " MODULES ", }";

__attribute__((aligned(16))) int node_module_register(void) {
  return epoll_create1(0);
}

int main(void) {
  printf("%x %u\n", uv_version(), uv_loop_size() == 7);
  return 0;
}
