/* Floors: the socket rows again, with nothing but epoll and system calls. */
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "bench.h"

enum { MAX_EVENTS = 1024 };

struct side {
  int epoll;
  void (*on_ready)(int fd);
};

static struct side client;
static struct side server;
static char payload[CHUNK_SIZE];
static struct sockaddr_in server_address;
static int timeout = -1;

static void open_sides(void (*on_client)(int), void (*on_server)(int)) {
  client = (struct side){OK(epoll_create1(0)), on_client};
  server = (struct side){OK(epoll_create1(0)), on_server};
}

static void watch(struct side* side, int fd, uint32_t events) {
  struct epoll_event event = {.events = events, .data.fd = fd};
  OK(epoll_ctl(side->epoll, EPOLL_CTL_ADD, fd, &event));
}

static void* run_side(void* argument) {
  struct side side = *(struct side*)argument;
  struct epoll_event events[MAX_EVENTS];
  for (;;) {
    int ready = epoll_wait(side.epoll, events, MAX_EVENTS, timeout);
    for (int i = 0; i < ready; i++)
      side.on_ready(events[i].data.fd);
  }
  return NULL;
}

static void run_sides(void) {
  start_thread(run_side, &server);
  run_side(&client);
}

static void echo(int fd) {
  char message[MESSAGE_SIZE];
  REQUIRE(read(fd, message, MESSAGE_SIZE) == MESSAGE_SIZE);
  REQUIRE(write(fd, message, MESSAGE_SIZE) == MESSAGE_SIZE);
}

static void count_and_echo(int fd) {
  count(1);
  echo(fd);
}

static void ping_pong(enum transport transport, long connections) {
  open_sides(count_and_echo, echo);
  for (long i = 0; i < connections; i++) {
    int ends[2];
    connected_pair(transport, ends);
    watch(&client, ends[0], EPOLLIN);
    watch(&server, ends[1], EPOLLIN);
    OK(write(ends[0], payload, MESSAGE_SIZE));
  }
  run_sides();
}

/* Neither side ever sleeps, which no library could better. */
static void round_trip(long transport) {
  timeout = 0;
  ping_pong(transport, 1);
}

static void busy(long transport) {
  ping_pong(transport, BUSY_CONNECTIONS);
}

static void write_until_full(int fd) {
  while (write(fd, payload, CHUNK_SIZE) > 0)
    continue;
  REQUIRE(errno == EAGAIN);
}

static void read_until_empty(int fd) {
  static char space[CHUNK_SIZE];
  static size_t received;
  ssize_t size;
  while ((size = read(fd, space, CHUNK_SIZE)) > 0) {
    received += size;
    if (received >= CHUNK_SIZE) {
      received -= CHUNK_SIZE;
      count(1);
    }
    if (size < CHUNK_SIZE)
      return;
  }
  REQUIRE(errno == EAGAIN);
}

static void bulk(long transport) {
  int ends[2];
  open_sides(read_until_empty, write_until_full);
  connected_pair(transport, ends);
  watch(&client, ends[0], EPOLLIN);
  watch(&server, ends[1], EPOLLOUT);
  run_sides();
}

static void accept_and_close(int listener) {
  OK(close(OK(accept4(listener, NULL, NULL, SOCK_NONBLOCK))));
}

static void start_client(void) {
  int fd = OK(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
  int result = connect(fd, (struct sockaddr*)&server_address, sizeof server_address);
  REQUIRE(result == 0 || errno == EINPROGRESS);
  watch(&client, fd, EPOLLIN);
}

static void on_end(int fd) {
  char byte;
  REQUIRE(read(fd, &byte, 1) == 0);
  OK(close(fd));
  count(1);
  start_client();
}

static void churn(long clients) {
  int listener = loopback_socket(SOCK_STREAM, &server_address);
  OK(listen(listener, SOMAXCONN));
  open_sides(on_end, accept_and_close);
  watch(&server, listener, EPOLLIN);
  for (long i = 0; i < clients; i++)
    start_client();
  run_sides();
}

ROW("floor/tcp/round-trip", round_trip, TCP)
ROW("floor/pipe/round-trip", round_trip, PIPE)
ROW("floor/tcp/busy", busy, TCP)
ROW("floor/pipe/busy", busy, PIPE)
ROW("floor/udp/busy", busy, UDP)
ROW("floor/tcp/bulk", bulk, TCP)
ROW("floor/pipe/bulk", bulk, PIPE)
ROW("floor/tcp/churn", churn, CHURN_CLIENTS)
