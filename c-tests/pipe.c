/* Pipes, Unix sockets and handle passing. */
#include "test.h"

#include <sys/un.h>

static uv_pipe_t server;
static uv_pipe_t client;
static uv_connect_t connecting;
static uv_write_t writes[20];

static void init_both(void) {
  CHECK_OK(uv_pipe_init(LOOP, &server, 0));
  CHECK_OK(uv_pipe_init(LOOP, &client, 0));
}

TEST(a_named_socket_is_made_used_and_removed) {
  uv_pipe_t accepted;
  init_both();
  CHECK_OK(uv_pipe_bind(&server, "a socket"));
  /* This matters on Windows only, and must not disturb the server. */
  uv_pipe_pending_instances(&server, 8);
  CHECK_OK(uv_listen(STREAM(&server), 1, note_connection));
  uv_pipe_connect(&connecting, &client, "a socket", note_connect);
  CHECK_OK(write_text(writes, &client, "hello"));
  RUN_UNTIL(noted("connection:ok") && noted("connect:ok"));
  CHECK_OK(uv_pipe_init(LOOP, &accepted, 0));
  CHECK_OK(uv_accept(STREAM(&server), STREAM(&accepted)));
  CHECK_OK(uv_read_start(STREAM(&accepted), alloc_static, note_read));
  RUN_UNTIL(noted("hello"));
  uv_close(HANDLE(&server), NULL);
  CHECK_EQ(access("a socket", F_OK), -1);
  finish_loop(LOOP);
}

TEST(names_and_the_sizes_they_need) {
  char name[16];
  size_t size = sizeof name;
  init_both();
  CHECK_EQ(uv_pipe_getsockname(&server, name, &size), UV_EBADF);
  CHECK_OK(uv_pipe_bind(&server, "name"));
  CHECK_OK(uv_listen(STREAM(&server), 1, note_connection));
  uv_pipe_connect(&connecting, &client, "name", note_connect);
  size = 4;
  CHECK_EQ(uv_pipe_getsockname(&server, name, &size), UV_ENOBUFS);
  CHECK_EQ(size, 5);
  CHECK_OK(uv_pipe_getpeername(&client, name, &size));
  CHECK_EQ(size, 4);
  CHECK_STR(name, "name");
  CHECK_EQ(uv_pipe_getpeername(&server, name, &size), UV_ENOTCONN);
  size = sizeof name;
  CHECK_OK(uv_pipe_getsockname(&client, name, &size));
  CHECK_EQ(size, 0);
  CHECK_EQ(uv_pipe_getsockname(&server, name, &size), UV_EINVAL);
  CHECK_EQ(uv_pipe_getsockname(&server, name, NULL), UV_EINVAL);
  finish_loop(LOOP);
}

TEST(an_abstract_name) {
  enter_network_namespace();
  char name[16];
  size_t size = sizeof name;
  init_both();
  CHECK_OK(uv_pipe_bind2(&server, "\0hidden", 7, 0));
  CHECK_OK(uv_listen(STREAM(&server), 1, note_connection));
  CHECK_OK(uv_pipe_connect2(&connecting, &client, "\0hidden", 7, 0, note_connect));
  RUN_UNTIL(noted("connect:ok"));
  CHECK_OK(uv_pipe_getpeername(&client, name, &size));
  CHECK_EQ(size, 7);
  CHECK_OK(memcmp(name, "\0hidden", 7));
  finish_loop(LOOP);
}

TEST(an_empty_name_lets_the_kernel_choose_an_abstract_one) {
  char name[16] = "?";
  size_t size = sizeof name;
  init_both();
  CHECK_OK(uv_pipe_bind(&server, ""));
  CHECK_OK(uv_pipe_getsockname(&server, name, &size));
  CHECK_EQ(size, 6);
  CHECK_EQ(name[0], '\0');
  finish_loop(LOOP);
}

TEST(a_long_name_is_cut_unless_that_is_forbidden) {
  char name[200] = "";
  size_t length = sizeof name - 1;
  memset(name, 'n', length);
  init_both();
  CHECK_EQ(uv_pipe_bind2(&server, name, length, UV_PIPE_NO_TRUNCATE), UV_EINVAL);
  CHECK_EQ(uv_pipe_connect2(&connecting, &client, name, length, UV_PIPE_NO_TRUNCATE, note_connect),
           UV_EINVAL);
  CHECK_OK(uv_pipe_bind(&server, name));
  CHECK_OK(uv_listen(STREAM(&server), 1, note_connection));
  uv_pipe_connect(&connecting, &client, name, note_connect);
  RUN_UNTIL(noted("connect:ok"));
  name[sizeof((struct sockaddr_un){0}.sun_path)] = '\0';
  SYS(access(name, F_OK));
  finish_loop(LOOP);
  CHECK_EQ(access(name, F_OK), -1);
}

TEST(bind_and_listen_errors) {
  init_both();
  write_file("taken", "kept");
  CHECK_EQ(uv_listen(STREAM(&server), 1, note_connection), UV_EINVAL);
  CHECK_EQ(uv_pipe_bind2(&server, NULL, 1, 0), UV_EINVAL);
  CHECK_EQ(uv_pipe_bind2(&server, "name", 4, 2), UV_EINVAL);
  CHECK_EQ(uv_pipe_bind(&server, "missing/name"), UV_EACCES);
  CHECK_EQ(uv_pipe_bind(&server, "taken"), UV_EADDRINUSE);
  CHECK_OK(uv_pipe_bind(&server, "name"));
  CHECK_EQ(uv_pipe_bind(&server, "other"), UV_EINVAL);
  uv_close(HANDLE(&client), NULL);
  CHECK_EQ(uv_pipe_bind(&client, "other"), UV_EINVAL);
  finish_loop(LOOP);
  CHECK_STR(read_file("taken"), "kept");
}

TEST(connect_errors_come_through_the_callback) {
  const char* names[] = {"missing", "plain", ""};
  write_file("plain", "");
  for (int i = 0; i < COUNT(names); i++) {
    CHECK_OK(uv_pipe_init(LOOP, &client, 0));
    uv_pipe_connect(&connecting, &client, names[i], note_connect);
    note("returned");
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    finish_loop(LOOP);
  }
  CHECK_NOTES("returned connect:ENOENT returned connect:ECONNREFUSED returned connect:EINVAL");
}

IMPROVEMENT(a_second_connect_does_not_displace_the_first) {
  uv_connect_t second;
  init_both();
  CHECK_OK(uv_pipe_bind(&server, "name"));
  SYS(listen(descriptor_of(&server), 2));
  uv_pipe_connect(&connecting, &client, "name", note_connect);
  uv_pipe_connect(&second, &client, "name", note_connect);
  run_turns(2);
  CHECK_NOTES("connect:ok connect:EALREADY");
  finish_loop(LOOP);
}

TEST(a_backlog_on_a_packet_socket_keeps_its_boundaries) {
  char packet[8];
  int ends[2];
  CHECK_OK(uv_socketpair(SOCK_SEQPACKET, 0, ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  CHECK_OK(uv_pipe_init(LOOP, &client, 0));
  CHECK_OK(uv_pipe_open(&client, ends[0]));
  while (write(ends[0], "filler", 6) > 0)
    continue;
  for (int i = 0; i < COUNT(writes); i++)
    CHECK_OK(write_text(&writes[i], &client, "ab"));
  while (read(ends[1], packet, sizeof packet) > 0)
    continue;
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  for (int i = 0; i < COUNT(writes); i++)
    CHECK_EQ(read(ends[1], packet, sizeof packet), 2);
  finish_loop(LOOP);
}

static void note_others_access(int flags) {
  struct stat status;
  SYS(chmod("name", 0));
  CHECK_OK(uv_pipe_chmod(&server, flags));
  SYS(stat("name", &status));
  note("%o", status.st_mode & 0777);
}

TEST(chmod_opens_the_socket_to_everyone) {
  init_both();
  CHECK_EQ(uv_pipe_chmod(&server, UV_READABLE), UV_EBADF);
  CHECK_OK(uv_pipe_bind(&server, "name"));
  CHECK_EQ(uv_pipe_chmod(&server, 0), UV_EINVAL);
  note_others_access(UV_READABLE);
  note_others_access(UV_WRITABLE);
  note_others_access(UV_READABLE | UV_WRITABLE);
  CHECK_NOTES("444 222 666");
  finish_loop(LOOP);
}

static void note_modes(const int ends[2]) {
  for (int i = 0; i < 2; i++) {
    CHECK_EQ(fcntl(ends[i], F_GETFD), FD_CLOEXEC);
    note("%s", fcntl(ends[i], F_GETFL) & O_NONBLOCK ? "nonblocking" : "blocking");
  }
}

TEST(pairs_of_descriptors) {
  int ends[2];
  CHECK_OK(uv_pipe(ends, UV_NONBLOCK_PIPE, 0));
  note_modes(ends);
  CHECK_OK(uv_socketpair(SOCK_DGRAM, 0, ends, 0, UV_NONBLOCK_PIPE));
  note_modes(ends);
  CHECK_NOTES("nonblocking blocking blocking nonblocking");
  CHECK_EQ(uv_socketpair(SOCK_STREAM, IPPROTO_TCP, ends, 0, 0), UV_EPROTONOSUPPORT);
}

TEST(each_end_of_a_pipe_goes_one_way) {
  uv_shutdown_t shutdown;
  int ends[2];
  init_both();
  CHECK_OK(uv_pipe(ends, 0, 0));
  CHECK_EQ(uv_pipe_open(&server, 900), UV_EBADF);
  CHECK_OK(uv_pipe_open(&server, ends[0]));
  CHECK_OK(uv_pipe_open(&client, ends[1]));
  note_modes(ends);
  CHECK_EQ(write_text(writes, &server, "x"), UV_EPIPE);
  CHECK_EQ(uv_read_start(STREAM(&client), alloc_static, note_read), UV_ENOTCONN);
  CHECK_OK(uv_shutdown(&shutdown, STREAM(&client), note_shutdown));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uv_read_start(STREAM(&server), alloc_static, note_read));
  uv_close(HANDLE(&client), NULL);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("nonblocking nonblocking shutdown:ENOTSOCK read:EOF");
  finish_loop(LOOP);
}

TEST(a_standard_descriptor_that_was_handed_over_stays_open) {
  int ends[2];
  SYS(pipe(ends));
  SYS(dup2(ends[0], 0));
  init_both();
  CHECK_OK(uv_pipe_open(&client, 0));
  finish_loop(LOOP);
  CHECK(is_open(0));
}

TEST(a_plain_file_can_be_written_as_a_pipe) {
  init_both();
  CHECK_OK(uv_pipe_open(&client, SYS(creat("plain", 0600))));
  CHECK_OK(write_text(writes, &client, "text"));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("write:ok");
  CHECK_STR(read_file("plain"), "text");
  finish_loop(LOOP);
}

IMPROVEMENT(reading_a_descriptor_that_epoll_refuses_does_not_end_the_process) {
  init_both();
  write_file("plain", "");
  CHECK_OK(uv_pipe_open(&client, SYS(open("plain", O_RDONLY))));
  if (uv_read_start(STREAM(&client), alloc_static, note_read) == 0)
    RUN_UNTIL(noted("read:E"));
  finish_loop(LOOP);
}

static ino_t identity(const void* handle) {
  struct stat status;
  SYS(fstat(descriptor_of(handle), &status));
  return status.st_ino;
}

static int send_handle(uv_write_t* request, void* handle) {
  uv_buf_t buffer = text_buffer(".");
  return uv_write2(request, STREAM(&client), &buffer, 1, handle, NULL);
}

TEST(handles_of_each_type_arrive_in_order) {
  uv_tcp_t tcp[2];
  uv_udp_t udp[2];
  uv_pipe_t pipes[2];
  uv_buf_t buffer = text_buffer(".");
  pipe_pair(&server, &client, 1);
  listen_on_loopback(tcp, note_connection);
  bind_udp_on_loopback(udp, AF_INET);
  CHECK_OK(uv_pipe_init(LOOP, pipes, 0));
  CHECK_OK(uv_pipe_bind(pipes, "name"));
  CHECK_OK(send_handle(&writes[0], tcp));
  CHECK_OK(send_handle(&writes[1], udp));
  CHECK_EQ(uv_try_write2(STREAM(&client), &buffer, 1, STREAM(pipes)), 1);

  CHECK_EQ(uv_pipe_pending_type(&server), UV_UNKNOWN_HANDLE);
  CHECK_OK(uv_read_start(STREAM(&server), alloc_static, note_read));
  RUN_UNTIL(uv_pipe_pending_count(&server) == 3);
  CHECK_OK(uv_tcp_init(LOOP, &tcp[1]));
  CHECK_OK(uv_udp_init(LOOP, &udp[1]));
  CHECK_OK(uv_pipe_init(LOOP, &pipes[1], 0));
  void* sent[] = {&tcp[0], &udp[0], &pipes[0]};
  void* arrived[] = {&tcp[1], &udp[1], &pipes[1]};
  for (int i = 0; i < 3; i++) {
    CHECK_EQ(uv_pipe_pending_type(&server), uv_handle_get_type(sent[i]));
    CHECK_OK(uv_accept(STREAM(&server), arrived[i]));
    CHECK_EQ(identity(arrived[i]), identity(sent[i]));
    CHECK_EQ(fcntl(descriptor_of(arrived[i]), F_GETFD), FD_CLOEXEC);
  }
  CHECK_EQ(uv_pipe_pending_count(&server), 0);
  finish_loop(LOOP);
}

TEST(handles_that_were_never_accepted_are_closed_with_the_pipe) {
  uv_tcp_t tcp;
  pipe_pair(&server, &client, 1);
  CHECK_OK(uv_tcp_init_ex(LOOP, &tcp, AF_INET));
  int before = count_descriptors();
  for (int i = 0; i < COUNT(writes); i++)
    CHECK_OK(send_handle(&writes[i], &tcp));
  CHECK_OK(uv_read_start(STREAM(&server), alloc_static, note_read));
  RUN_UNTIL(uv_pipe_pending_count(&server) == COUNT(writes));
  uv_close(HANDLE(&server), NULL);
  CHECK_EQ(count_descriptors(), before - 1);
  finish_loop(LOOP);
}

static size_t bytes_read;

static void count_bytes(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  CHECK_GE(count, 0);
  bytes_read += count;
}

TEST(a_handle_is_sent_once_however_many_calls_the_write_takes) {
  static char big[4 << 20];
  uv_buf_t buffer = uv_buf_init(big, sizeof big);
  uv_tcp_t tcp;
  pipe_pair(&server, &client, 1);
  CHECK_OK(uv_tcp_init_ex(LOOP, &tcp, AF_INET));
  CHECK_OK(uv_write2(writes, STREAM(&client), &buffer, 1, STREAM(&tcp), note_write));
  CHECK_OK(uv_read_start(STREAM(&server), alloc_static, count_bytes));
  RUN_UNTIL(bytes_read == sizeof big);
  CHECK_EQ(uv_pipe_pending_count(&server), 1);
  finish_loop(LOOP);
}

TEST(sending_needs_an_ipc_pipe_and_an_open_handle) {
  uv_tcp_t tcp;
  CHECK_OK(uv_tcp_init_ex(LOOP, &tcp, AF_INET));
  pipe_pair(&server, &client, 0);
  CHECK_EQ(send_handle(writes, &tcp), UV_EINVAL);
  CHECK_EQ(uv_pipe_pending_count(&server), 0);
  finish_loop(LOOP);
  CHECK_OK(uv_tcp_init(LOOP, &tcp));
  pipe_pair(&server, &client, 1);
  CHECK_EQ(send_handle(writes, &tcp), UV_EBADF);
  finish_loop(LOOP);
}
