/* uv_poll on thousands of sockets, as a binding to a database client uses it. */
#include <sys/epoll.h>
#include <unistd.h>

#include "bench.h"

enum { DESCRIPTORS = 2000, MAX_EVENTS = 1024 };
enum style { RESTART, STOP_AND_START, TRAFFIC_AND_RESTART };

static enum style style;
static int pairs[DESCRIPTORS][2];

/* Unless the row has traffic, the byte is never read and the socket stays ready. */
static void ready_pair(int ends[2]) {
  connected_pair(PIPE, ends);
  OK(write(ends[1], "x", 1));
}

static void pass_a_byte(const int ends[2]) {
  char byte;
  OK(read(ends[0], &byte, 1));
  OK(write(ends[1], &byte, 1));
}

static void on_readable(uv_poll_t* watcher, int status, int events) {
  REQUIRE(status == 0 && events == UV_READABLE);
  if (style == TRAFFIC_AND_RESTART)
    pass_a_byte(watcher->data);
  if (style == STOP_AND_START)
    OK(uv_poll_stop(watcher));
  OK(uv_poll_start(watcher, UV_READABLE, on_readable));
  count(1);
}

static void watch(long chosen) {
  static uv_poll_t watchers[DESCRIPTORS];
  style = chosen;
  for (int i = 0; i < DESCRIPTORS; i++) {
    ready_pair(pairs[i]);
    OK(uv_poll_init(uv_default_loop(), &watchers[i], pairs[i][0]));
    watchers[i].data = pairs[i];
    OK(uv_poll_start(&watchers[i], UV_READABLE, on_readable));
  }
  run_default_loop();
}

static void control(int epoll, int operation, int* ends, uint32_t events) {
  struct epoll_event event = {.events = events, .data.ptr = ends};
  OK(epoll_ctl(epoll, operation, ends[0], &event));
}

static void bare_watch(long chosen) {
  struct epoll_event events[MAX_EVENTS];
  int epoll = OK(epoll_create1(0));
  for (int i = 0; i < DESCRIPTORS; i++) {
    ready_pair(pairs[i]);
    control(epoll, EPOLL_CTL_ADD, pairs[i], EPOLLIN);
  }
  for (;;) {
    int ready = OK(epoll_wait(epoll, events, MAX_EVENTS, -1));
    for (int i = 0; i < ready && chosen != RESTART; i++) {
      if (chosen == TRAFFIC_AND_RESTART) {
        pass_a_byte(events[i].data.ptr);
      } else {
        /* libuv lets a program close the descriptor once it has stopped watching, so by then the
         * registration must be silent. */
        control(epoll, EPOLL_CTL_MOD, events[i].data.ptr, EPOLLIN | EPOLLONESHOT);
      }
    }
    count(ready);
  }
}

ROW("poll/restart", watch, RESTART)
ROW("poll/stop-start", watch, STOP_AND_START)
ROW("poll/traffic", watch, TRAFFIC_AND_RESTART)
ROW("floor/poll/restart", bare_watch, RESTART)
ROW("contract/poll/stop-start", bare_watch, STOP_AND_START)
ROW("floor/poll/traffic", bare_watch, TRAFFIC_AND_RESTART)
