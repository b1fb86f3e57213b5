/* Helpers for running loops and making sockets. */
#include "test.h"

const char* status_name(long status) {
  return status < 0 ? uv_err_name((int)status) : "ok";
}

void run_turns(int turns) {
  for (int i = 0; i < turns; i++)
    uv_run(LOOP, UV_RUN_NOWAIT);
}

static void close_and_flag(uv_timer_t* timer) {
  *(bool*)timer->data = true;
  uv_close(HANDLE(timer), (uv_close_cb)free);
}

int run_for(uint64_t milliseconds) {
  bool over = false;
  int turns = 0;
  uv_timer_t* timer = malloc(sizeof *timer);
  CHECK_OK(uv_timer_init(LOOP, timer));
  timer->data = &over;
  uv_update_time(LOOP);
  CHECK_OK(uv_timer_start(timer, close_and_flag, milliseconds, 0));
  while (!over) {
    uv_run(LOOP, UV_RUN_ONCE);
    turns++;
  }
  run_turns(1);
  return turns;
}

static void close_if_open(uv_handle_t* handle, void* unused) {
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

void finish_loop(uv_loop_t* loop) {
  uv_walk(loop, close_if_open, NULL);
  CHECK_OK(uv_run(loop, UV_RUN_DEFAULT));
  CHECK_OK(uv_loop_close(loop));
}

void note_close(uv_handle_t* handle) {
  note("close");
}

void note_write(uv_write_t* request, int status) {
  note("write:%s", status_name(status));
}

void note_connect(uv_connect_t* request, int status) {
  note("connect:%s", status_name(status));
}

void note_shutdown(uv_shutdown_t* request, int status) {
  note("shutdown:%s", status_name(status));
}

void note_connection(uv_stream_t* server, int status) {
  note("connection:%s", status_name(status));
}

void note_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  if (count > 0)
    note("%.*s", (int)count, buffer->base);
  else if (count < 0)
    note("read:%s", status_name(count));
}

void alloc_static(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  static char memory[1 << 16];
  *buffer = uv_buf_init(memory, sizeof memory);
}

void empty_job(uv_work_t* work) {}

uv_buf_t text_buffer(const char* text) {
  return uv_buf_init((char*)text, strlen(text));
}

int write_text(uv_write_t* request, void* stream, const char* text) {
  uv_buf_t buffer = text_buffer(text);
  return uv_write(request, stream, &buffer, 1, note_write);
}

struct sockaddr_in loopback(int port) {
  return (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static struct sockaddr_in local_address(int descriptor) {
  struct sockaddr_in address;
  socklen_t length = sizeof address;
  SYS(getsockname(descriptor, ADDRESS(&address), &length));
  return address;
}

struct sockaddr_in listen_on_loopback(uv_tcp_t* server, uv_connection_cb on_connection) {
  struct sockaddr_in any_port = loopback(0);
  CHECK_OK(uv_tcp_init(LOOP, server));
  CHECK_OK(uv_tcp_bind(server, ADDRESS(&any_port), 0));
  CHECK_OK(uv_listen(STREAM(server), 128, on_connection));
  return local_address(descriptor_of(server));
}

struct sockaddr_in bind_udp_on_loopback(uv_udp_t* udp, unsigned init_flags) {
  struct sockaddr_in any_port = loopback(0);
  CHECK_OK(uv_udp_init_ex(LOOP, udp, init_flags));
  CHECK_OK(uv_udp_bind(udp, ADDRESS(&any_port), 0));
  return local_address(descriptor_of(udp));
}

int dial(int type, struct sockaddr_in address) {
  int descriptor = SYS(socket(AF_INET, type, 0));
  SYS(connect(descriptor, ADDRESS(&address), sizeof address));
  return descriptor;
}

int tcp_socket_pair(int* other) {
  struct sockaddr_in any_port = loopback(0);
  int listener = SYS(socket(AF_INET, SOCK_STREAM, 0));
  SYS(bind(listener, ADDRESS(&any_port), sizeof any_port));
  SYS(listen(listener, 1));
  int one = dial(SOCK_STREAM, local_address(listener));
  *other = SYS(accept(listener, NULL, NULL));
  close(listener);
  return one;
}

void tcp_pair(uv_tcp_t* one, uv_tcp_t* other) {
  int accepted;
  CHECK_OK(uv_tcp_init(LOOP, one));
  CHECK_OK(uv_tcp_init(LOOP, other));
  CHECK_OK(uv_tcp_open(one, tcp_socket_pair(&accepted)));
  CHECK_OK(uv_tcp_open(other, accepted));
}

void pipe_pair(uv_pipe_t* one, uv_pipe_t* other, int ipc) {
  int ends[2];
  SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  CHECK_OK(uv_pipe_init(LOOP, one, ipc));
  CHECK_OK(uv_pipe_init(LOOP, other, ipc));
  CHECK_OK(uv_pipe_open(one, ends[0]));
  CHECK_OK(uv_pipe_open(other, ends[1]));
}

int descriptor_of(const void* handle) {
  int descriptor;
  CHECK_OK(uv_fileno(handle, &descriptor));
  return descriptor;
}

int socket_option(const void* handle, int level, int name) {
  int value = 0;
  socklen_t length = sizeof value;
  SYS(getsockopt(descriptor_of(handle), level, name, &value, &length));
  return value;
}
