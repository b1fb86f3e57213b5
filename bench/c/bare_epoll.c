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
static _Thread_local bool is_client;
static char payload[CHUNK_SIZE];
static struct sockaddr_in server_address;
/* Whether to make the calls that libuv's API adds, too. */
static bool keeps_contract;

static void open_sides(void (*on_client)(int), void (*on_server)(int)) {
  client = (struct side){OK(epoll_create1(0)), on_client};
  server = (struct side){OK(epoll_create1(0)), on_server};
}

static void control(struct side* side, int operation, int fd, uint32_t events) {
  struct epoll_event event = {.events = events, .data.fd = fd};
  OK(epoll_ctl(side->epoll, operation, fd, &event));
}

static void watch(struct side* side, int fd, uint32_t events) {
  control(side, EPOLL_CTL_ADD, fd, events);
}

static void* run_side(void* argument) {
  struct side side = *(struct side*)argument;
  struct epoll_event events[MAX_EVENTS];
  for (;;) {
    int ready = epoll_wait(side.epoll, events, MAX_EVENTS, -1);
    for (int i = 0; i < ready; i++)
      side.on_ready(events[i].data.fd);
  }
  return NULL;
}

static void run_sides(void) {
  start_thread(run_side, &server);
  is_client = true;
  run_side(&client);
}

/* libuv names each datagram's sender, and says when the socket is empty. */
static void echo_datagrams(int fd) {
  char message[MESSAGE_SIZE];
  struct sockaddr_in sender;
  socklen_t size = sizeof sender;
  while (recvfrom(fd, message, MESSAGE_SIZE, 0, (struct sockaddr*)&sender, &size) > 0) {
    REQUIRE(write(fd, message, MESSAGE_SIZE) == MESSAGE_SIZE);
    if (is_client)
      count(1);
  }
  REQUIRE(errno == EAGAIN);
}

static void echo(int fd) {
  char message[MESSAGE_SIZE];
  REQUIRE(read(fd, message, MESSAGE_SIZE) == MESSAGE_SIZE);
  REQUIRE(write(fd, message, MESSAGE_SIZE) == MESSAGE_SIZE);
  if (is_client)
    count(1);
}

static void busy(long transport) {
  void (*on_ready)(int) = keeps_contract ? echo_datagrams : echo;
  open_sides(on_ready, on_ready);
  for (long i = 0; i < BUSY_CONNECTIONS; i++) {
    int ends[2];
    connected_pair(transport, ends);
    watch(&client, ends[0], EPOLLIN);
    watch(&server, ends[1], EPOLLIN);
    OK(write(ends[0], payload, MESSAGE_SIZE));
  }
  run_sides();
}

static void busy_by_contract(long transport) {
  keeps_contract = true;
  busy(transport);
}

static long trip_size = MESSAGE_SIZE;

static void* echo_for_ever(void* argument) {
  int fd = *(int*)argument;
  char message[CHUNK_SIZE];
  for (;;) {
    for (long received = 0; received < trip_size;) {
      ssize_t size = recv(fd, message, trip_size, 0);
      received += size > 0 ? size : 0;
    }
    REQUIRE(send(fd, payload, trip_size, 0) == trip_size);
    if (is_client)
      count(1);
  }
  return NULL;
}

/* Neither side ever sleeps or even asks epoll. */
static void round_trip(long transport) {
  int ends[2];
  connected_pair(transport, ends);
  start_thread(echo_for_ever, &ends[1]);
  REQUIRE(write(ends[0], payload, trip_size) == trip_size);
  is_client = true;
  echo_for_ever(&ends[0]);
}

static void large_round_trip(long size) {
  trip_size = size;
  round_trip(TCP);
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

static bool is_connecting[MAX_EVENTS];

static void start_client(void) {
  int fd = OK(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
  int result = connect(fd, (struct sockaddr*)&server_address, sizeof server_address);
  REQUIRE(result == 0 || errno == EINPROGRESS);
  REQUIRE(fd < MAX_EVENTS);
  is_connecting[fd] = keeps_contract;
  watch(&client, fd, keeps_contract ? EPOLLOUT : EPOLLIN);
}

/* libuv says when a connection is made. And it unregisters a socket before closing it,
 * since a copy of the descriptor would keep the registration alive. */
static void on_client_event(int fd) {
  char byte;
  if (is_connecting[fd]) {
    is_connecting[fd] = false;
    control(&client, EPOLL_CTL_MOD, fd, EPOLLIN);
    return;
  }
  REQUIRE(read(fd, &byte, 1) == 0);
  if (keeps_contract)
    control(&client, EPOLL_CTL_DEL, fd, 0);
  OK(close(fd));
  count(1);
  start_client();
}

static void churn(long clients) {
  int listener = loopback_socket(SOCK_STREAM, &server_address);
  OK(listen(listener, SOMAXCONN));
  open_sides(on_client_event, accept_and_close);
  watch(&server, listener, EPOLLIN);
  for (long i = 0; i < clients; i++)
    start_client();
  run_sides();
}

static void churn_by_contract(long clients) {
  keeps_contract = true;
  churn(clients);
}

ROW("floor/udp/round-trip", round_trip, UDP)
ROW("floor/tcp/round-trip", round_trip, TCP)
ROW("floor/tcp/round-trip/32KiB", large_round_trip, 32 * 1024)
ROW("floor/pipe/round-trip", round_trip, PIPE)
ROW("floor/tcp/busy", busy, TCP)
ROW("floor/pipe/busy", busy, PIPE)
ROW("floor/udp/busy", busy, UDP)
ROW("floor/tcp/bulk", bulk, TCP)
ROW("floor/pipe/bulk", bulk, PIPE)
ROW("floor/tcp/churn", churn, CHURN_CLIENTS)
ROW("contract/udp/busy", busy_by_contract, UDP)
ROW("contract/tcp/churn", churn_by_contract, CHURN_CLIENTS)
