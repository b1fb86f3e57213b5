/* uv_poll on thousands of sockets, as a binding to a database client uses it. */
#include <sys/epoll.h>
#include <unistd.h>

#include "bench.h"

enum { DESCRIPTORS = 2000, MAX_EVENTS = 1024 };
enum style { RESTART, STOP_AND_START, TRAFFIC_AND_RESTART };

static enum style style;

/* Unless the row has traffic, the byte is never read and the socket stays ready. */
static void ready_pair(int ends[2]) {
  connected_pair(PIPE, ends);
  OK(write(ends[1], "x", 1));
}

static void on_readable(uv_poll_t* watcher, int status, int events) {
  REQUIRE(status == 0 && events == UV_READABLE);
  if (style == TRAFFIC_AND_RESTART) {
    int* ends = watcher->data;
    char byte;
    OK(read(ends[0], &byte, 1));
    OK(write(ends[1], &byte, 1));
  }
  if (style == STOP_AND_START)
    OK(uv_poll_stop(watcher));
  OK(uv_poll_start(watcher, UV_READABLE, on_readable));
  count(1);
}

static void watch(long chosen) {
  static uv_poll_t watchers[DESCRIPTORS];
  static int ends[DESCRIPTORS][2];
  style = chosen;
  for (int i = 0; i < DESCRIPTORS; i++) {
    ready_pair(ends[i]);
    OK(uv_poll_init(uv_default_loop(), &watchers[i], ends[i][0]));
    watchers[i].data = ends[i];
    OK(uv_poll_start(&watchers[i], UV_READABLE, on_readable));
  }
  run_default_loop();
}

static void bare_watch(long unused) {
  struct epoll_event events[MAX_EVENTS];
  int epoll = OK(epoll_create1(0));
  (void)unused;
  for (int i = 0; i < DESCRIPTORS; i++) {
    int ends[2];
    ready_pair(ends);
    OK(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){.events = EPOLLIN}));
  }
  for (;;)
    count(OK(epoll_wait(epoll, events, MAX_EVENTS, -1)));
}

ROW("poll/restart", watch, RESTART)
ROW("poll/stop-start", watch, STOP_AND_START)
ROW("poll/traffic", watch, TRAFFIC_AND_RESTART)
ROW("floor/poll", bare_watch, 0)
