/* Fault injection for TCP, pipes, terminals and UDP, and for their requests. */

#include "faults.h"

static const char TEXT[] = "abcdefghijkl";
enum { LENGTH = sizeof TEXT - 1 };

static union uv_any_handle server;
static union uv_any_handle client;
static union uv_any_handle accepted;
static uv_connect_t connecting;
static size_t received;

static void on_written(uv_write_t* request, int status) {
  ANSWER(request, status);
}

static void on_shut_down(uv_shutdown_t* request, int status) {
  ANSWER(request, status);
}

static void on_connected(uv_connect_t* request, int status) {
  ANSWER(request, status);
}

/* The first write has more buffers than a request has room for. */
static void write_the_text(uv_stream_t* stream) {
  static uv_write_t writes[2];
  uv_buf_t buffers[6];
  for (int i = 0; i < COUNT(buffers); i++)
    buffers[i] = uv_buf_init((char*)TEXT + 2 * i, 2);
  SUBMIT(&writes[0], uv_write(&writes[0], stream, buffers, 5, on_written));
  SUBMIT(&writes[1], uv_write(&writes[1], stream, buffers + 5, 1, on_written));
}

static void check_next_bytes(const char* bytes, size_t count) {
  CHECK_LE(received + count, LENGTH);
  CHECK_OK(memcmp(bytes, TEXT + received, count));
  received += count;
}

static void read_to_the_end(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  if (count == UV_EOF && received == LENGTH)
    finish();
  TRY(count);
  check_next_bytes(buffer->base, count);
}

static void on_connection(uv_stream_t* listener, int status) {
  TRY(status);
  TRY(listener->type == UV_TCP ? uv_tcp_init(&scene, &accepted.tcp)
                               : uv_pipe_init(&scene, &accepted.pipe, 0));
  TRY(uv_accept(listener, &accepted.stream));
  TRY(uv_read_start(&accepted.stream, alloc_static, read_to_the_end));
}

/* The client reads too, since that is how it learns that it was turned away. */
static void talk(void) {
  static uv_shutdown_t shutdown;
  TRY(uv_read_start(&client.stream, alloc_static, read_to_the_end));
  write_the_text(&client.stream);
  SUBMIT(&shutdown, uv_shutdown(&shutdown, &client.stream, on_shut_down));
}

static void talk_over_tcp(void) {
  struct sockaddr_in address = loopback(0);
  int length = sizeof address;
  TRY(uv_tcp_init_ex(&scene, &server.tcp, AF_INET));
  TRY(uv_tcp_bind(&server.tcp, ADDRESS(&address), 0));
  TRY(uv_listen(&server.stream, 1, on_connection));
  TRY(uv_tcp_getsockname(&server.tcp, ADDRESS(&address), &length));
  TRY(uv_tcp_init(&scene, &client.tcp));
  TRY(uv_tcp_nodelay(&client.tcp, 1));
  SUBMIT(&connecting, uv_tcp_connect(&connecting, &client.tcp, ADDRESS(&address), on_connected));
  talk();
}

IMPROVEMENT(tcp) {
  survive_faults(talk_over_tcp);
}

static void talk_once_connected(uv_connect_t* request, int status) {
  ANSWER(request, status);
  talk();
}

static void talk_over_a_unix_socket(void) {
  TRY(uv_pipe_init(&scene, &server.pipe, 0));
  TRY(uv_pipe_bind(&server.pipe, "socket"));
  TRY(uv_pipe_chmod(&server.pipe, UV_WRITABLE));
  TRY(uv_listen(&server.stream, 1, on_connection));
  TRY(uv_pipe_init(&scene, &client.pipe, 0));
  SUBMIT(&connecting,
         uv_pipe_connect2(&connecting, &client.pipe, "socket", 6, 0, talk_once_connected));
}

IMPROVEMENT(pipe) {
  survive_faults(talk_over_a_unix_socket);
}

static void take_the_handle(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  TRY(count);
  if (count == 0)
    return;
  TRY(uv_udp_init(&scene, &accepted.udp));
  TRY(uv_accept(stream, &accepted.stream));
  CHECK_EQ(socket_option(&accepted, SOL_SOCKET, SO_TYPE), SOCK_DGRAM);
  finish();
}

static void pass_a_handle(void) {
  static uv_udp_t passed;
  static uv_write_t write;
  uv_buf_t buffer = text_buffer("x");
  open_pair(&server.pipe, &client.pipe, 1);
  TRY(uv_udp_init_ex(&scene, &passed, AF_INET));
  SUBMIT(&write, uv_write2(&write, &client.stream, &buffer, 1, STREAM(&passed), on_written));
  TRY(uv_read_start(&server.stream, alloc_static, take_the_handle));
}

IMPROVEMENT(ipc) {
  survive_faults(pass_a_handle);
}

static void read_the_text(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  TRY(count);
  check_next_bytes(buffer->base, count);
  if (received == LENGTH)
    finish();
}

static void open_terminal(uv_tty_t* tty, int descriptor) {
  TRY(descriptor);
  int status = uv_tty_init(&scene, tty, descriptor, 0);
  /* A handle that has opened the terminal anew leaves the old descriptor to the program. */
  if (status < 0 || descriptor_of(tty) != descriptor)
    close(descriptor);
  TRY(status);
}

static void talk_over_a_terminal(void) {
  int columns;
  int rows;
  open_terminal(&client.tty, posix_openpt(O_RDWR | O_NOCTTY));
  TRY(0);
  int controller = descriptor_of(&client);
  SYS(unlockpt(controller));
  open_terminal(&server.tty, open(ptsname(controller), O_RDWR | O_NOCTTY));
  TRY(0);
  TRY(uv_tty_set_mode(&server.tty, UV_TTY_MODE_RAW));
  TRY(uv_tty_get_winsize(&server.tty, &columns, &rows));
  TRY(uv_read_start(&server.stream, alloc_static, read_the_text));
  write_the_text(&client.stream);
}

IMPROVEMENT(tty) {
  survive_faults(talk_over_a_terminal);
}

static void on_sent(uv_udp_send_t* request, int status) {
  ANSWER(request, status);
}

static void alloc_batch(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  static char memory[4 << 16];
  *buffer = uv_buf_init(memory, sizeof memory);
}

static void resume_receiving(uv_timer_t* timer);

/* It pauses after each datagram, so the library has to keep the rest of a batch. */
static void on_datagram(uv_udp_t* udp, ssize_t count, const uv_buf_t* buffer,
                        const struct sockaddr* from, unsigned flags) {
  TRY(count);
  if (!from)
    return;
  read_the_text(NULL, count, buffer);
  TRY(uv_udp_recv_stop(udp));
  TRY(uv_timer_start(&accepted.timer, resume_receiving, 0, 0));
}

static void resume_receiving(uv_timer_t* timer) {
  TRY(uv_udp_recv_start(&server.udp, alloc_batch, on_datagram));
}

static void send_datagrams(unsigned flags) {
  static uv_udp_send_t sends[LENGTH / 4];
  struct sockaddr_in address = loopback(0);
  int length = sizeof address;
  TRY(uv_timer_init(&scene, &accepted.timer));
  TRY(uv_udp_init_ex(&scene, &server.udp, flags));
  TRY(uv_udp_bind(&server.udp, ADDRESS(&address), UV_UDP_LINUX_RECVERR));
  TRY(uv_udp_getsockname(&server.udp, ADDRESS(&address), &length));
  TRY(uv_udp_init(&scene, &client.udp));
  TRY(uv_udp_connect(&client.udp, ADDRESS(&address)));
  TRY(uv_udp_set_ttl(&client.udp, 1));
  for (int i = 0; i < COUNT(sends); i++) {
    uv_buf_t buffers[5] = {uv_buf_init((char*)TEXT + 4 * i, 4)};
    SUBMIT(&sends[i], uv_udp_send(&sends[i], &client.udp, buffers, 5, NULL, on_sent));
  }
  TRY(uv_timer_start(&accepted.timer, resume_receiving, 1, 0));
}

static void receive_singly(void) {
  send_datagrams(0);
}

static void receive_in_batches(void) {
  send_datagrams(UV_UDP_RECVMMSG);
}

IMPROVEMENT(udp) {
  survive_faults(receive_singly);
}

IMPROVEMENT(udp_batches) {
  survive_faults(receive_in_batches);
}
