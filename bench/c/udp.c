/* Datagrams echoed between two loops on two threads. */
#include "bench.h"

static void on_sent(uv_udp_send_t* request, int status) {
  OK(status);
  free(request);
}

static void send_datagram(uv_udp_t* udp) {
  static char payload[MESSAGE_SIZE];
  uv_buf_t buffer = uv_buf_init(payload, MESSAGE_SIZE);
  uv_udp_send_t* request = malloc(sizeof *request);
  REQUIRE(request != NULL);
  OK(uv_udp_send(request, udp, &buffer, 1, NULL, on_sent));
}

static void echo(uv_udp_t* udp,
                 ssize_t size,
                 const uv_buf_t* buffer,
                 const struct sockaddr* sender,
                 unsigned flags) {
  (void)buffer;
  if (size == 0 && sender == NULL)
    return;
  REQUIRE(size == MESSAGE_SIZE && flags == 0);
  bool is_client = udp->data != NULL;
  if (is_client)
    count(1);
  send_datagram(udp);
}

static uv_udp_t* open_udp(uv_loop_t* loop, int fd) {
  uv_udp_t* udp = zeroed(1, sizeof *udp);
  OK(uv_udp_init(loop, udp));
  OK(uv_udp_open(udp, fd));
  OK(uv_udp_recv_start(udp, lend_buffer, echo));
  return udp;
}

static void busy(long size) {
  uv_loop_t* server = new_loop();
  for (long i = 0; i < size; i++) {
    int ends[2];
    connected_pair(UDP, ends);
    open_udp(server, ends[1]);
    uv_udp_t* client = open_udp(uv_default_loop(), ends[0]);
    client->data = client;
    send_datagram(client);
  }
  run_in_thread(server);
  run_default_loop();
}

ROW("udp/busy", busy, BUSY_CONNECTIONS)
ROW("udp/round-trip", busy, 1)
