/* Actors that have a descriptor, and play its peer through plain system calls. */
#include "differential.h"

#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

static char payload[1 << 20];

static void send_from_peer(actor* self) {
  int unsent = 0;
  CALL(self, send(self->peer, payload, 1 + pick(self, 40), MSG_DONTWAIT));
  /* TCP may hold data back until an acknowledgement comes. */
  while (ioctl(self->peer, SIOCOUTQNSD, &unsent) == 0 && unsent > 0 &&
         send(self->peer, "", 0, MSG_DONTWAIT) == 0)
    usleep(100);
}

static long drain(int descriptor) {
  static char sink[1 << 16];
  long total = 0;
  for (ssize_t count; (count = recv(descriptor, sink, sizeof sink, MSG_DONTWAIT)) > 0;)
    total += count;
  return total;
}

static void act_as_stream_peer(actor* self) {
  unsigned choice = pick(self, 24);
  if (choice == 0) {
    CALL(self, shutdown(self->peer, SHUT_WR));
  } else if (choice == 1) {
    setsockopt(self->peer, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    CALL(self, close(self->peer));
    self->peer = -1;
  } else if (choice >= 10) {
    send_from_peer(self);
  } else if (self->kind == &tcp_kind) {
    drain(self->peer);
  } else {
    CALL(self, drain(self->peer));
  }
}

static int socket_with_peer(actor* self) {
  int ends[2];
  SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  self->peer = ends[1];
  return ends[0];
}

static void alloc_some(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  static const unsigned sizes[] = {0, 1, 7, 7, 20, 65536, 65536, 65536};
  *buffer = uv_buf_init(payload, sizes[pick(handle->data, COUNT(sizes))]);
}

static void* new_request(actor* self) {
  union uv_any_req* request = malloc(sizeof *request);
  request->req.data = self;
  return request;
}

static void report_start(actor* self, const char* name, void* request, int status) {
  say(self, "%s = %d", name, status);
  if (status < 0)
    free(request);
}

static void report_end(const char* name, void* request, int status) {
  actor* self = REQ(request)->data;
  free(request);
  called(self, "%s %d", name, status);
}

/* ---- Poll handles ---- */

static void on_events(uv_poll_t* poll, int status, int events) {
  called(poll->data, "status %d, events %d", status, events);
}

static void open_poll(actor* self) {
  self->watched = socket_with_peer(self);
  CHECK_OK(uv_poll_init(LOOP, &self->as.poll, self->watched));
}

static void act_on_poll(actor* self) {
  switch (pick(self, 6)) {
    case 0:
      CALL(self, uv_poll_stop(&self->as.poll));
      break;
    case 1:
    case 2:
      CALL(self, uv_poll_start(&self->as.poll, pick(self, 16), on_events));
      break;
    case 3:
      CALL(self, drain(self->watched));
      break;
    default:
      act_as_stream_peer(self);
  }
}

const kind poll_kind = {"poll", true, open_poll, act_on_poll};

/* ---- Streams ---- */

static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  called(stream->data, "read %zd", count);
}

static void on_write(uv_write_t* request, int status) {
  report_end("wrote", request, status);
}

static void on_shutdown(uv_shutdown_t* request, int status) {
  report_end("shut down", request, status);
}

static void open_pipe(actor* self) {
  CHECK_OK(uv_pipe_init(LOOP, &self->as.pipe, 0));
  CHECK_OK(uv_pipe_open(&self->as.pipe, socket_with_peer(self)));
}

static void open_tcp(actor* self) {
  int own = tcp_socket_pair(&self->peer);
  SYS(setsockopt(self->peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
  CHECK_OK(uv_tcp_init(LOOP, &self->as.tcp));
  CHECK_OK(uv_tcp_nodelay(&self->as.tcp, 1));
  CHECK_OK(uv_tcp_open(&self->as.tcp, own));
}

/* How much a socket takes depends on timing for TCP, and for any backlog on how it is batched. So
   only an empty Unix socket is filled, with so little over that one drain makes room for it all. */
static bool may_fill(actor* self) {
  int unread;
  return self->kind == &pipe_kind && self->as.stream.write_queue_size == 0 &&
         ioctl(self->peer, FIONREAD, &unread) == 0 && unread == 0;
}

static void act_on_stream(actor* self) {
  uv_stream_t* stream = &self->as.stream;
  bool fills = pick(self, 4) == 0 && may_fill(self);
  /* The last buffer is never empty, since stock then reports the write only after a poll. */
  uv_buf_t buffers[2];
  buffers[0] = uv_buf_init(payload, pick(self, 3));
  buffers[1] = uv_buf_init(payload, fills ? 300000 : 1 + pick(self, 30));
  unsigned choice = pick(self, 30);
  if (choice == 0) {
    uv_shutdown_t* request = new_request(self);
    report_start(self, "shutdown", request, uv_shutdown(request, stream, on_shutdown));
  } else if (choice < 8) {
    uv_write_t* request = new_request(self);
    report_start(self, "write", request, uv_write(request, stream, buffers, 2, on_write));
  } else if (choice < 10) {
    CALL(self, uv_try_write(stream, buffers, 2));
  } else if (choice < 15) {
    CALL(self, uv_read_start(stream, alloc_some, on_read));
  } else if (choice < 17) {
    CALL(self, uv_read_stop(stream));
  } else {
    act_as_stream_peer(self);
  }
  say(self, "readable %d, writable %d, %zu bytes queued", uv_is_readable(stream),
      uv_is_writable(stream), stream->write_queue_size);
}

const kind pipe_kind = {"pipe", true, open_pipe, act_on_stream};
const kind tcp_kind = {"tcp", true, open_tcp, act_on_stream};

/* ---- UDP ---- */

static void on_datagram(uv_udp_t* udp, ssize_t count, const uv_buf_t* buffer,
                        const struct sockaddr* source, unsigned flags) {
  called(udp->data, "received %zd from %s, flags %u", count, source ? "the peer" : "nobody", flags);
}

static void on_sent(uv_udp_send_t* request, int status) {
  report_end("sent", request, status);
}

static void open_udp(actor* self) {
  struct sockaddr_in address = bind_udp_on_loopback(&self->as.udp, AF_INET);
  socklen_t length = sizeof address;
  self->peer = dial(SOCK_DGRAM, address);
  SYS(getsockname(self->peer, ADDRESS(&address), &length));
  CHECK_OK(uv_udp_connect(&self->as.udp, ADDRESS(&address)));
}

static void act_on_udp(actor* self) {
  uv_udp_t* udp = &self->as.udp;
  uv_buf_t buffer = uv_buf_init(payload, pick(self, 10) ? pick(self, 30) : 70000);
  unsigned choice = pick(self, 12);
  if (choice < 3) {
    uv_udp_send_t* request = new_request(self);
    report_start(self, "send", request, uv_udp_send(request, udp, &buffer, 1, NULL, on_sent));
  } else if (choice == 3) {
    CALL(self, uv_udp_try_send(udp, &buffer, 1, NULL));
  } else if (choice < 6) {
    CALL(self, uv_udp_recv_start(udp, alloc_some, on_datagram));
  } else if (choice == 6) {
    CALL(self, uv_udp_recv_stop(udp));
  } else if (choice == 7) {
    CALL(self, drain(self->peer));
  } else {
    send_from_peer(self);
  }
  say(self, "%zu sends and %zu bytes queued", udp->send_queue_count, udp->send_queue_size);
}

const kind udp_kind = {"udp", true, open_udp, act_on_udp};
