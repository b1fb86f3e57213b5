/* Files, threads and sockets for the rows to work on. */
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

void* zeroed(size_t items, size_t size) {
  void* memory = calloc(items, size);
  REQUIRE(memory != NULL);
  return memory;
}

uint32_t random_below(uint32_t limit) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 1;
  return ((state >> 32) * limit) >> 32;
}

void compute_for(uint64_t nanoseconds) {
  /* A longer step between two readings means that the thread was not running. */
  enum { LONGEST_STEP_NS = 1000 };
  for (uint64_t spent = 0, before = 0; spent < nanoseconds;) {
    uint64_t now = now_ns();
    if (now - before < LONGEST_STEP_NS)
      spent += now - before;
    before = now;
  }
}

void make_file(const char* path, size_t size) {
  char* content = zeroed(size + 1, 1);
  memset(content, 'x', size);
  int fd = OK(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600));
  REQUIRE(write(fd, content, size) == (ssize_t)size);
  OK(close(fd));
  free(content);
}

void start_thread(void* (*run)(void*), void* argument) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, run, argument) == 0);
}

uv_loop_t* new_loop(void) {
  uv_loop_t* loop = zeroed(1, sizeof *loop);
  OK(uv_loop_init(loop));
  return loop;
}

static void* run_loop(void* loop) {
  uv_run(loop, UV_RUN_DEFAULT);
  return NULL;
}

void run_in_thread(uv_loop_t* loop) {
  start_thread(run_loop, loop);
}

void run_default_loop(void) {
  run_loop(uv_default_loop());
}

int loopback_socket(int type, struct sockaddr_in* address) {
  socklen_t size = sizeof *address;
  *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int fd = OK(socket(AF_INET, type, 0));
  OK(bind(fd, (struct sockaddr*)address, size));
  OK(getsockname(fd, (struct sockaddr*)address, &size));
  return fd;
}

static void tcp_pair(int ends[2]) {
  struct sockaddr_in address;
  int listener = loopback_socket(SOCK_STREAM, &address);
  OK(listen(listener, 1));
  ends[0] = OK(socket(AF_INET, SOCK_STREAM, 0));
  OK(connect(ends[0], (struct sockaddr*)&address, sizeof address));
  ends[1] = OK(accept(listener, NULL, NULL));
  OK(close(listener));
  for (int i = 0; i < 2; i++)
    OK(setsockopt(ends[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
}

static void udp_pair(int ends[2]) {
  struct sockaddr_in addresses[2];
  for (int i = 0; i < 2; i++)
    ends[i] = loopback_socket(SOCK_DGRAM, &addresses[i]);
  for (int i = 0; i < 2; i++)
    OK(connect(ends[i], (struct sockaddr*)&addresses[1 - i], sizeof *addresses));
}

void connected_pair(enum transport transport, int ends[2]) {
  if (transport == TCP)
    tcp_pair(ends);
  else if (transport == UDP)
    udp_pair(ends);
  else
    OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  for (int i = 0; i < 2; i++)
    OK(fcntl(ends[i], F_SETFL, O_NONBLOCK));
}

static void on_input(uv_poll_t* watcher, int status, int events) {
  (void)watcher;
  (void)events;
  fail("keeping the socket quiet", status);
}

void watch_quiet_socket(void) {
  static uv_poll_t watcher;
  int ends[2];
  connected_pair(PIPE, ends);
  OK(uv_poll_init(uv_default_loop(), &watcher, ends[0]));
  OK(uv_poll_start(&watcher, UV_READABLE, on_input));
}

void lend_buffer(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  static _Thread_local char space[CHUNK_SIZE];
  (void)handle;
  (void)suggested;
  *buffer = (uv_buf_t){.base = space, .len = sizeof space};
}

void free_handle(uv_handle_t* handle) {
  free(handle);
}
