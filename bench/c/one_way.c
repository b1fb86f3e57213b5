/* Messages from a thread that waits for no answer. They pile up while the loop sleeps, so spinning
 * would cost CPU. An operation is a message. */
#include <unistd.h>

#include "bench.h"

enum { GAP_NS = 5000 };

static int ends[2];

static void* send_for_ever(void* unused) {
  static char message[MESSAGE_SIZE];
  OK(fcntl(ends[1], F_SETFL, 0));
  for (;;) {
    compute_for(GAP_NS);
    OK(write(ends[1], message, sizeof message));
  }
  return unused;
}

static void on_bytes(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  (void)stream;
  (void)buffer;
  count(OK(size) / MESSAGE_SIZE);
}

static void over_tcp(long unused) {
  uv_tcp_t tcp;
  (void)unused;
  connected_pair(TCP, ends);
  OK(uv_tcp_init(uv_default_loop(), &tcp));
  OK(uv_tcp_open(&tcp, ends[0]));
  OK(uv_read_start((uv_stream_t*)&tcp, lend_buffer, on_bytes));
  start_thread(send_for_ever, NULL);
  run_default_loop();
}

static void on_datagram(uv_udp_t* udp,
                        ssize_t size,
                        const uv_buf_t* buffer,
                        const struct sockaddr* sender,
                        unsigned flags) {
  (void)udp;
  (void)buffer;
  (void)sender;
  (void)flags;
  count(OK(size) / MESSAGE_SIZE);
}

static void over_udp(long unused) {
  uv_udp_t udp;
  (void)unused;
  connected_pair(UDP, ends);
  OK(uv_udp_init(uv_default_loop(), &udp));
  OK(uv_udp_open(&udp, ends[0]));
  OK(uv_udp_recv_start(&udp, lend_buffer, on_datagram));
  start_thread(send_for_ever, NULL);
  run_default_loop();
}

ROW("one-way/tcp", over_tcp, 0)
ROW("one-way/udp", over_udp, 0)
