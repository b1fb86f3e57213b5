/* TCP: binding, listening, connecting and options. */
#include "test.h"

#include <netinet/tcp.h>
#include <sys/resource.h>

static uv_tcp_t server;
static uv_tcp_t client;
static uv_tcp_t accepted;
static uv_connect_t connecting;
static uv_write_t writing;

static void connect_client(const void* address) {
  CHECK_OK(uv_tcp_init(LOOP, &client));
  CHECK_OK(uv_tcp_connect(&connecting, &client, address, note_connect));
}

static void accept_and_read(uv_stream_t* listener, int status) {
  CHECK_OK(status);
  CHECK_OK(uv_tcp_init(LOOP, &accepted));
  CHECK_OK(uv_accept(listener, STREAM(&accepted)));
  CHECK_OK(uv_read_start(STREAM(&accepted), alloc_static, note_read));
}

TEST(a_write_and_a_shutdown_made_while_connecting_follow_the_connection) {
  uv_shutdown_t shutdown;
  uv_buf_t buffer = text_buffer("x");
  struct sockaddr_in address = listen_on_loopback(&server, accept_and_read);
  connect_client(&address);
  CHECK_PTR(connecting.handle, &client);
  CHECK_EQ(uv_tcp_connect(&(uv_connect_t){0}, &client, ADDRESS(&address), NULL), UV_EALREADY);
  CHECK_EQ(uv_try_write(STREAM(&client), &buffer, 1), UV_EAGAIN);
  CHECK_OK(write_text(&writing, &client, "early"));
  CHECK_OK(uv_shutdown(&shutdown, STREAM(&client), note_shutdown));
  RUN_UNTIL(noted("EOF"));
  CHECK_NOTES("connect:ok write:ok shutdown:ok early read:EOF");
  CHECK_EQ(fcntl(descriptor_of(&accepted), F_GETFD), FD_CLOEXEC);
  CHECK_EQ(fcntl(descriptor_of(&client), F_GETFD), FD_CLOEXEC);
  finish_loop(LOOP);
}

TEST(names_of_both_ends) {
  struct sockaddr_storage own;
  struct sockaddr_storage peer;
  int length = sizeof own;
  tcp_pair(&client, &accepted);
  CHECK_OK(uv_tcp_getsockname(&client, ADDRESS(&own), &length));
  CHECK_EQ(length, sizeof(struct sockaddr_in));
  CHECK_OK(uv_tcp_getpeername(&accepted, ADDRESS(&peer), &length));
  CHECK_OK(memcmp(&own, &peer, length));
  CHECK_OK(uv_tcp_init(LOOP, &server));
  CHECK_EQ(uv_tcp_getsockname(&server, ADDRESS(&own), &length), UV_EBADF);
  CHECK_OK(uv_tcp_open(&server, SYS(socket(AF_INET, SOCK_STREAM, 0))));
  CHECK_EQ(uv_tcp_getpeername(&server, ADDRESS(&own), &length), UV_ENOTCONN);
  finish_loop(LOOP);
}

TEST(a_refused_connection_cancels_its_writes) {
  enter_network_namespace();
  struct sockaddr_in nobody = loopback(1000);
  connect_client(&nobody);
  CHECK_OK(write_text(&writing, &client, "lost"));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("connect:ECONNREFUSED write:ECANCELED");
  finish_loop(LOOP);
}

TEST(an_unreachable_network_is_refused_at_once) {
  enter_network_namespace();
  struct sockaddr_in nowhere;
  CHECK_OK(uv_ip4_addr("192.0.2.1", 80, &nowhere));
  CHECK_OK(uv_tcp_init(LOOP, &client));
  CHECK_EQ(uv_tcp_connect(&connecting, &client, ADDRESS(&nowhere), note_connect), UV_ENETUNREACH);
  CHECK_EQ(uv_tcp_bind(&client, ADDRESS(&nowhere), 0), UV_EADDRNOTAVAIL);
  finish_loop(LOOP);
  CHECK_NOTES("");
}

/* A listener whose queue is full drops what else arrives. */
static struct sockaddr_in address_that_never_answers(void) {
  enter_network_namespace();
  struct sockaddr_in address = loopback(1000);
  int listener = SYS(socket(AF_INET, SOCK_STREAM, 0));
  SYS(bind(listener, ADDRESS(&address), sizeof address));
  SYS(listen(listener, 0));
  dial(SOCK_STREAM, address);
  return address;
}

TEST(a_connection_that_gets_no_answer_times_out) {
  struct sockaddr_in address = address_that_never_answers();
  int milliseconds = 100;
  CHECK_OK(uv_tcp_init_ex(LOOP, &client, AF_INET));
  SYS(setsockopt(descriptor_of(&client), IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds,
                 sizeof milliseconds));
  CHECK_OK(uv_tcp_connect(&connecting, &client, ADDRESS(&address), note_connect));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("connect:ETIMEDOUT");
  finish_loop(LOOP);
}

TEST(close_cancels_a_connection_that_is_waiting) {
  struct sockaddr_in address = address_that_never_answers();
  connect_client(&address);
  CHECK_OK(write_text(&writing, &client, "lost"));
  CHECK_LE(run_for(30), 3);
  uv_close(HANDLE(&client), note_close);
  finish_loop(LOOP);
  CHECK_NOTES("connect:ECANCELED write:ECANCELED close");
}

TEST(a_port_in_use_is_reported_by_the_next_call) {
  struct sockaddr_in address = listen_on_loopback(&server, note_connection);
  int length = sizeof address;
  CHECK_OK(uv_tcp_init(LOOP, &client));
  CHECK_OK(uv_tcp_bind(&client, ADDRESS(&address), 0));
  CHECK_EQ(uv_listen(STREAM(&client), 1, note_connection), UV_EADDRINUSE);
  CHECK_EQ(uv_tcp_getsockname(&client, ADDRESS(&address), &length), UV_EADDRINUSE);
  CHECK_OK(uv_tcp_connect(&connecting, &client, ADDRESS(&address), note_connect));
  RUN_UNTIL(noted("connect:EADDRINUSE"));
  finish_loop(LOOP);
}

TEST(reuseport_lets_two_listen_on_one_port) {
  struct sockaddr_in address = loopback(0);
  int length = sizeof address;
  uv_tcp_t listeners[2];
  for (int i = 0; i < 2; i++) {
    CHECK_OK(uv_tcp_init(LOOP, &listeners[i]));
    CHECK_OK(uv_tcp_bind(&listeners[i], ADDRESS(&address), UV_TCP_REUSEPORT));
    CHECK_OK(uv_listen(STREAM(&listeners[i]), 1, note_connection));
    CHECK_OK(uv_tcp_getsockname(&listeners[i], ADDRESS(&address), &length));
    CHECK(socket_option(&listeners[i], SOL_SOCKET, SO_REUSEADDR));
  }
  finish_loop(LOOP);
}

static void check_ipv4_client_of_ipv6_server(unsigned flags, const char* expected) {
  enter_network_namespace();
  struct sockaddr_in6 any;
  struct sockaddr_in address = loopback(1000);
  CHECK_OK(uv_ip6_addr("::", 1000, &any));
  if (uv_tcp_init_ex(LOOP, &server, AF_INET6) == UV_EAFNOSUPPORT)
    skip("no IPv6");
  CHECK_OK(uv_tcp_bind(&server, ADDRESS(&any), flags));
  CHECK_OK(uv_listen(STREAM(&server), 1, accept_and_read));
  connect_client(&address);
  RUN_UNTIL(noted("connect:"));
  CHECK_NOTES(expected);
  finish_loop(LOOP);
}

TEST(ipv6_is_dual_stack_by_default) {
  check_ipv4_client_of_ipv6_server(0, "connect:ok");
}

TEST(ipv6only_shuts_out_ipv4) {
  check_ipv4_client_of_ipv6_server(UV_TCP_IPV6ONLY, "connect:ECONNREFUSED");
}

TEST(bad_arguments) {
  struct sockaddr_in address = loopback(0);
  struct sockaddr unknown = {.sa_family = AF_UNIX};
  CHECK_EQ(uv_tcp_init_ex(LOOP, &server, AF_UNIX), UV_EINVAL);
  CHECK_EQ(uv_tcp_init_ex(LOOP, &server, AF_INET | 0x100), UV_EINVAL);
  CHECK_OK(uv_tcp_init(LOOP, &server));
  CHECK_EQ(uv_tcp_bind(&server, &unknown, 0), UV_EINVAL);
  CHECK_EQ(uv_tcp_connect(&connecting, &server, &unknown, note_connect), UV_EINVAL);
  CHECK_EQ(uv_tcp_bind(&server, ADDRESS(&address), UV_TCP_IPV6ONLY), UV_EINVAL);
  CHECK_EQ(uv_tcp_open(&server, 900), UV_EBADF);
  CHECK_OK(uv_tcp_bind(&server, ADDRESS(&address), 0));
  CHECK_EQ(uv_tcp_bind(&server, ADDRESS(&address), 0), UV_EINVAL);
  CHECK_EQ(uv_tcp_open(&server, SYS(socket(AF_INET, SOCK_STREAM, 0))), UV_EBUSY);
  CHECK_OK(uv_listen(STREAM(&server), 1, note_connection));
  CHECK_EQ(write_text(&writing, &server, "x"), UV_EPIPE);
  CHECK_OK(uv_tcp_init(LOOP, &client));
  CHECK_EQ(uv_tcp_open(&client, descriptor_of(&server)), UV_EEXIST);
  CHECK_EQ(uv_accept(STREAM(&server), STREAM(&client)), UV_EAGAIN);
  uv_close(HANDLE(&client), NULL);
  CHECK_EQ(uv_tcp_bind(&client, ADDRESS(&address), 0), UV_EINVAL);
  CHECK_EQ(uv_listen(STREAM(&client), 1, note_connection), UV_EINVAL);
  finish_loop(LOOP);
}

TEST(listen_binds_a_handle_that_is_not_bound) {
  enter_network_namespace();
  struct sockaddr_in address;
  int length = sizeof address;
  CHECK_OK(uv_tcp_init(LOOP, &server));
  CHECK_OK(uv_listen(STREAM(&server), 1, note_connection));
  CHECK_OK(uv_tcp_getsockname(&server, ADDRESS(&address), &length));
  CHECK_EQ(address.sin_family, AF_INET);
  CHECK_NE(address.sin_port, 0);
  finish_loop(LOOP);
}

TEST(options_set_before_there_is_a_socket_are_applied_to_it) {
  struct sockaddr_in address = loopback(0);
  CHECK_OK(uv_tcp_init(LOOP, &client));
  CHECK_OK(uv_tcp_nodelay(&client, 1));
  CHECK_OK(uv_tcp_keepalive(&client, 1, 60));
  CHECK_OK(uv_tcp_simultaneous_accepts(&client, 0));
  CHECK_OK(uv_tcp_bind(&client, ADDRESS(&address), 0));
  CHECK(socket_option(&client, IPPROTO_TCP, TCP_NODELAY));
  CHECK(socket_option(&client, SOL_SOCKET, SO_KEEPALIVE));
  CHECK_OK(uv_tcp_nodelay(&client, 0));
  CHECK(!socket_option(&client, IPPROTO_TCP, TCP_NODELAY));
  finish_loop(LOOP);
}

static void note_keepalive(void) {
  note("%d/%d/%d/%d", socket_option(&client, SOL_SOCKET, SO_KEEPALIVE),
       socket_option(&client, IPPROTO_TCP, TCP_KEEPIDLE),
       socket_option(&client, IPPROTO_TCP, TCP_KEEPINTVL),
       socket_option(&client, IPPROTO_TCP, TCP_KEEPCNT));
}

TEST(keepalive) {
  CHECK_OK(uv_tcp_init_ex(LOOP, &client, AF_INET));
  CHECK_EQ(uv_tcp_keepalive(&client, 1, 0), UV_EINVAL);
  CHECK_EQ(uv_tcp_keepalive_ex(&client, 1, 5, 0, 7), UV_EINVAL);
  CHECK_EQ(uv_tcp_keepalive_ex(&client, 1, 5, 6, 0), UV_EINVAL);
  CHECK_OK(uv_tcp_keepalive(&client, 1, 30));
  note_keepalive();
  CHECK_OK(uv_tcp_keepalive_ex(&client, 1, 5, 6, 7));
  note_keepalive();
  CHECK_OK(uv_tcp_keepalive(&client, 0, 0));
  note_keepalive();
  CHECK_NOTES("1/30/1/10 1/5/6/7 0/5/6/7");
  finish_loop(LOOP);
}

IMPROVEMENT(keepalive_times_wait_for_the_socket) {
  struct sockaddr_in any_port = loopback(0);
  CHECK_OK(uv_tcp_init(LOOP, &client));
  CHECK_OK(uv_tcp_keepalive_ex(&client, 1, 5, 6, 7));
  CHECK_OK(uv_tcp_bind(&client, ADDRESS(&any_port), 0));
  note_keepalive();
  CHECK_NOTES("1/5/6/7");
  finish_loop(LOOP);
}

TEST(close_reset_shows_as_a_reset) {
  tcp_pair(&client, &accepted);
  CHECK_OK(uv_tcp_close_reset(&client, NULL));
  CHECK(uv_is_closing(HANDLE(&client)));
  CHECK_OK(uv_read_start(STREAM(&accepted), alloc_static, note_read));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("read:ECONNRESET");
  CHECK(!uv_is_readable(STREAM(&accepted)) && !uv_is_writable(STREAM(&accepted)));
  finish_loop(LOOP);
}

TEST(close_reset_is_refused_during_a_shutdown) {
  uv_shutdown_t shutdown;
  tcp_pair(&client, &accepted);
  CHECK_OK(uv_shutdown(&shutdown, STREAM(&client), note_shutdown));
  CHECK_EQ(uv_tcp_close_reset(&client, NULL), UV_EINVAL);
  CHECK(!uv_is_closing(HANDLE(&client)));
  finish_loop(LOOP);
}

TEST(the_next_connection_waits_until_the_last_is_accepted) {
  struct sockaddr_in address = listen_on_loopback(&server, note_connection);
  dial(SOCK_STREAM, address);
  int second = dial(SOCK_STREAM, address);
  RUN_UNTIL(noted("connection"));
  CHECK_LE(run_for(20), 3);
  CHECK_NOTES("connection:ok");
  accept_and_read(STREAM(&server), 0);
  RUN_UNTIL(noted("connection"));
  /* Closing the listener also closes the connection that it still holds. */
  uv_close(HANDLE(&server), NULL);
  CHECK_EQ(read(second, &(char){0}, 1), 0);
  finish_loop(LOOP);
}

IMPROVEMENT(a_listener_goes_on_after_a_postponed_accept_failed) {
  struct sockaddr_in address = listen_on_loopback(&server, note_connection);
  CHECK_OK(uv_tcp_init_ex(LOOP, &client, AF_INET));
  dial(SOCK_STREAM, address);
  RUN_UNTIL(noted("connection:ok"));
  CHECK_EQ(uv_accept(STREAM(&server), STREAM(&client)), UV_EBUSY);
  dial(SOCK_STREAM, address);
  RUN_UNTIL(noted("connection:ok connection:ok"));
  accept_and_read(STREAM(&server), 0);
  finish_loop(LOOP);
}

static void note_success(uv_stream_t* listener, int status) {
  if (status == 0)
    note_connection(listener, status);
}

IMPROVEMENT(a_listener_backs_off_while_there_are_no_descriptors) {
  struct sockaddr_in address = listen_on_loopback(&server, note_success);
  struct rlimit limit;
  dial(SOCK_STREAM, address);
  SYS(getrlimit(RLIMIT_NOFILE, &limit));
  SYS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max}));
  CHECK_LE(run_for(300), 400);
  SYS(setrlimit(RLIMIT_NOFILE, &limit));
  dial(SOCK_STREAM, address);
  RUN_UNTIL(noted("connection:ok"));
  accept_and_read(STREAM(&server), 0);
  finish_loop(LOOP);
}

IMPROVEMENT(a_socket_of_our_own_is_closed_even_if_it_got_descriptor_zero) {
  struct sockaddr_in address = loopback(0);
  CHECK_OK(uv_tcp_init(LOOP, &server));
  close(0);
  CHECK_OK(uv_tcp_bind(&server, ADDRESS(&address), 0));
  int descriptor = descriptor_of(&server);
  finish_loop(LOOP);
  CHECK(!is_open(descriptor));
}
