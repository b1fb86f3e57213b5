/* Allocations per operation, and resident memory in bytes. */
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "bench.h"

enum { OPERATIONS = 10000 };
enum source { TIMER, ASYNC, POLL };

static _Atomic long allocations;
static long callbacks;

static void* counting_malloc(size_t size) {
  allocations++;
  return malloc(size);
}

static void* counting_realloc(void* memory, size_t size) {
  allocations++;
  return realloc(memory, size);
}

static void* counting_calloc(size_t items, size_t size) {
  allocations++;
  return calloc(items, size);
}

static void on_timer(uv_timer_t* timer) {
  (void)timer;
  callbacks++;
}

static void on_async(uv_async_t* async) {
  callbacks++;
  OK(uv_async_send(async));
}

static void on_writable(uv_poll_t* watcher, int status, int events) {
  OK(status);
  callbacks++;
  OK(uv_poll_start(watcher, events, on_writable));
}

static void start_timers(long size, uint32_t longest_ms) {
  uv_timer_t* timers = zeroed(size, sizeof *timers);
  for (long i = 0; i < size; i++) {
    OK(uv_timer_init(uv_default_loop(), &timers[i]));
    OK(uv_timer_start(&timers[i], on_timer, 1 + random_below(longest_ms), 0));
  }
}

/* The first turn is left out: it may set up what all later ones use. */
static void allocations_per(long source) {
  uv_async_t async;
  uv_poll_t watcher;
  int ends[2];
  OK(uv_replace_allocator(counting_malloc, counting_realloc, counting_calloc, free));
  uv_loop_t* loop = uv_default_loop();
  if (source == ASYNC) {
    OK(uv_async_init(loop, &async, on_async));
    on_async(&async);
  } else if (source == POLL) {
    connected_pair(PIPE, ends);
    OK(uv_poll_init(loop, &watcher, ends[0]));
    on_writable(&watcher, 0, UV_WRITABLE);
  } else {
    start_timers(1, 1);
  }
  uv_run(loop, UV_RUN_ONCE);

  REQUIRE(allocations > 0);
  allocations = 0;
  callbacks = 0;
  if (source == TIMER)
    start_timers(OPERATIONS, 20);
  while (callbacks < OPERATIONS)
    uv_run(loop, UV_RUN_ONCE);
  finish_with_amount((double)allocations / callbacks);
}

static _Noreturn void finish_with_resident_bytes(void) {
  long pages;
  uv_run(uv_default_loop(), UV_RUN_NOWAIT);
  FILE* statm = fopen("/proc/self/statm", "r");
  REQUIRE(statm != NULL && fscanf(statm, "%*d %ld", &pages) == 1);
  finish_with_amount(pages * sysconf(_SC_PAGESIZE));
}

static void resident_with_timers(long size) {
  start_timers(size, 3600 * 1000);
  finish_with_resident_bytes();
}

static void on_input(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  (void)stream;
  (void)buffer;
  fail("keeping the connection idle", size);
}

static void on_connection(uv_stream_t* listener, int status) {
  uv_tcp_t* peer = zeroed(1, sizeof *peer);
  OK(status);
  OK(uv_tcp_init(listener->loop, peer));
  OK(uv_accept(listener, (uv_stream_t*)peer));
  OK(uv_read_start((uv_stream_t*)peer, lend_buffer, on_input));
  callbacks++;
}

/* In a process of their own, the clients need no share of our descriptors. */
static void fork_clients(const struct sockaddr_in* address, long size) {
  if (OK(fork()) > 0)
    return;
  OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
  for (long i = 0; i < size; i++)
    OK(connect(OK(socket(AF_INET, SOCK_STREAM, 0)), (struct sockaddr*)address, sizeof *address));
  for (;;)
    pause();
}

static void resident_with_connections(long size) {
  struct sockaddr_in address;
  uv_tcp_t listener;
  OK(uv_tcp_init(uv_default_loop(), &listener));
  OK(uv_tcp_open(&listener, loopback_socket(SOCK_STREAM, &address)));
  OK(uv_listen((uv_stream_t*)&listener, SOMAXCONN, on_connection));
  fork_clients(&address, size);
  while (callbacks < size)
    uv_run(uv_default_loop(), UV_RUN_ONCE);
  finish_with_resident_bytes();
}

ROW("memory/allocations/timer", allocations_per, TIMER)
ROW("memory/allocations/async", allocations_per, ASYNC)
ROW("memory/allocations/poll", allocations_per, POLL)
ROW("memory/resident/timers", resident_with_timers, 1000000)
ROW("memory/resident/connections", resident_with_connections, 10000)
