/* UDP. Multicast and broadcast stay inside a network namespace that has only loopback. */
#include "test.h"

#include <arpa/inet.h>

static uv_udp_t receiver;
static uv_udp_t sender;
static uv_udp_send_t sends[3];
static struct sockaddr_in address;
static struct sockaddr_in last_source;

static void note_datagram(uv_udp_t* udp, ssize_t count, const uv_buf_t* buffer,
                          const struct sockaddr* source, unsigned flags) {
  if (count < 0) {
    note("receive:%s", status_name(count));
  } else if (source) {
    memcpy(&last_source, source, sizeof last_source);
    note("<%.*s%s>%s", (int)count, buffer->base, flags & UV_UDP_PARTIAL ? "..." : "",
         flags & UV_UDP_MMSG_CHUNK ? "chunk" : "");
  } else if (flags & UV_UDP_MMSG_FREE) {
    note("free");
  }
}

static void receive_and_stop(uv_udp_t* udp, ssize_t count, const uv_buf_t* buffer,
                             const struct sockaddr* source, unsigned flags) {
  note_datagram(udp, count, buffer, source, flags);
  CHECK_OK(uv_udp_recv_stop(udp));
}

static void note_send(uv_udp_send_t* request, int status) {
  note("send:%s", status_name(status));
}

static void bind_both(unsigned receiver_flags) {
  address = bind_udp_on_loopback(&receiver, AF_INET | receiver_flags);
  bind_udp_on_loopback(&sender, AF_INET);
}

static int try_send(const char* text, const void* target) {
  uv_buf_t buffer = text_buffer(text);
  return uv_udp_try_send(&sender, &buffer, 1, target);
}

static void send_letters(const char* letters) {
  for (; *letters; letters++)
    CHECK_EQ(try_send((char[]){*letters, '\0'}, &address), 1);
}

TEST(datagrams_keep_their_bounds_and_name_their_source) {
  struct sockaddr_in source;
  int length = sizeof source;
  uv_buf_t pieces[] = {text_buffer("a"), text_buffer("b"), text_buffer("c"),
                       text_buffer("d"), text_buffer("e"), text_buffer("")};
  bind_both(0);
  CHECK_OK(uv_udp_send(&sends[0], &sender, pieces, 5, ADDRESS(&address), note_send));
  CHECK_OK(uv_udp_send(&sends[1], &sender, &pieces[5], 1, ADDRESS(&address), note_send));
  CHECK_OK(uv_udp_send(&sends[2], &sender, pieces, 1, ADDRESS(&address), NULL));
  memset(pieces, 0, sizeof pieces);
  CHECK_EQ(uv_udp_get_send_queue_count(&sender), 3);
  CHECK_EQ(uv_udp_get_send_queue_size(&sender), 6);
  CHECK_EQ(try_send("overtakes", &address), UV_EAGAIN);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("send:ok send:ok");
  CHECK_EQ(sender.send_queue_count + sender.send_queue_size, 0);
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_static, note_datagram));
  RUN_UNTIL(noted("<a>"));
  CHECK_NOTES("<abcde> <> <a>");
  CHECK_OK(uv_udp_getsockname(&sender, ADDRESS(&source), &length));
  CHECK_EQ(last_source.sin_port, source.sin_port);
  finish_loop(LOOP);
}

static void alloc_small(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  static char memory[4];
  *buffer = uv_buf_init(memory, sizeof memory);
}

static void alloc_nothing(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {}

TEST(a_short_buffer_cuts_a_datagram_and_an_empty_one_leaves_it) {
  bind_both(0);
  CHECK_EQ(try_send("too long", &address), 8);
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_nothing, receive_and_stop));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_small, receive_and_stop));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("receive:ENOBUFS <too ...>");
  finish_loop(LOOP);
}

TEST(an_oversized_datagram_fails_alone) {
  static char huge[70000];
  uv_buf_t buffers[] = {uv_buf_init(huge, sizeof huge), text_buffer("x")};
  bind_both(0);
  CHECK_EQ(uv_udp_try_send(&sender, buffers, 1, ADDRESS(&address)), UV_EMSGSIZE);
  for (int i = 0; i < 3; i++)
    CHECK_OK(uv_udp_send(&sends[i], &sender, &buffers[i != 1], 1, ADDRESS(&address), note_send));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("send:ok send:EMSGSIZE send:ok");
  finish_loop(LOOP);
}

static void close_on_failure(uv_udp_send_t* request, int status) {
  note_send(request, status);
  if (status == UV_EMSGSIZE)
    uv_close(HANDLE(&sender), NULL);
}

TEST(a_failure_is_reported_before_later_datagrams_go_out) {
  static char huge[70000];
  uv_buf_t buffers[] = {text_buffer("x"), uv_buf_init(huge, sizeof huge), text_buffer("y")};
  bind_both(0);
  for (int i = 0; i < 3; i++)
    CHECK_OK(uv_udp_send(&sends[i], &sender, &buffers[i], 1, ADDRESS(&address), close_on_failure));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("send:ok send:EMSGSIZE send:ECANCELED");
  finish_loop(LOOP);
}

TEST(close_cancels_the_sends_that_wait) {
  uv_buf_t buffer = text_buffer("x");
  bind_both(0);
  for (int i = 0; i < 2; i++)
    CHECK_OK(uv_udp_send(&sends[i], &sender, &buffer, 1, ADDRESS(&address), note_send));
  uv_close(HANDLE(&sender), note_close);
  finish_loop(LOOP);
  CHECK_NOTES("send:ok send:ECANCELED close");
}

TEST(connect_and_disconnect) {
  struct sockaddr_in peer;
  int length = sizeof peer;
  bind_both(0);
  CHECK_EQ(uv_udp_connect(&sender, NULL), UV_ENOTCONN);
  CHECK_EQ(uv_udp_getpeername(&sender, ADDRESS(&peer), &length), UV_ENOTCONN);
  CHECK_EQ(try_send("x", NULL), UV_EDESTADDRREQ);
  CHECK_OK(uv_udp_connect(&sender, ADDRESS(&address)));
  CHECK_EQ(uv_udp_connect(&sender, ADDRESS(&address)), UV_EISCONN);
  CHECK_OK(uv_udp_getpeername(&sender, ADDRESS(&peer), &length));
  CHECK_EQ(peer.sin_port, address.sin_port);
  CHECK_EQ(try_send("x", &address), UV_EISCONN);
  CHECK_EQ(try_send("one", NULL), 3);
  CHECK_OK(uv_udp_connect(&sender, NULL));
  CHECK_EQ(try_send("two", &address), 3);
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_static, note_datagram));
  RUN_UNTIL(noted("<one> <two>"));
  finish_loop(LOOP);
}

TEST(a_connected_handle_hears_that_nobody_listens) {
  enter_network_namespace();
  address = loopback(1000);
  CHECK_OK(uv_udp_init(LOOP, &sender));
  CHECK_OK(uv_udp_connect(&sender, ADDRESS(&address)));
  CHECK_EQ(try_send("x", NULL), 1);
  CHECK_OK(uv_udp_recv_start(&sender, alloc_static, receive_and_stop));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("receive:ECONNREFUSED");
  finish_loop(LOOP);
}

TEST(recverr_reports_errors_without_a_connection_and_then_rests) {
  enter_network_namespace();
  struct sockaddr_in any_port = loopback(0);
  address = loopback(1000);
  CHECK_OK(uv_udp_init(LOOP, &sender));
  CHECK_OK(uv_udp_bind(&sender, ADDRESS(&any_port), UV_UDP_LINUX_RECVERR));
  CHECK_EQ(try_send("x", &address), 1);
  CHECK_OK(uv_udp_recv_start(&sender, alloc_static, note_datagram));
  RUN_UNTIL(noted("receive:ECONNREFUSED"));
  CHECK_LE(run_for(20), 4);
  finish_loop(LOOP);
}

TEST(bad_arguments) {
  struct sockaddr unknown = {.sa_family = AF_APPLETALK};
  CHECK_EQ(uv_udp_init_ex(LOOP, &sender, AF_UNIX), UV_EINVAL);
  CHECK_EQ(uv_udp_init_ex(LOOP, &sender, 0x200), UV_EINVAL);
  address = bind_udp_on_loopback(&receiver, AF_UNSPEC);
  CHECK_OK(uv_udp_init(LOOP, &sender));
  CHECK_EQ(uv_udp_getsockname(&sender, &unknown, &(int){sizeof unknown}), UV_EBADF);
  CHECK_EQ(uv_udp_set_ttl(&sender, 1), UV_EBADF);
  CHECK_EQ(uv_udp_bind(&sender, &unknown, 0), UV_EINVAL);
  CHECK_EQ(try_send("x", &unknown), UV_EINVAL);
  CHECK_EQ(uv_udp_bind(&sender, ADDRESS(&address), 0x1000), UV_EINVAL);
  CHECK_EQ(uv_udp_bind(&sender, ADDRESS(&address), UV_UDP_IPV6ONLY), UV_EINVAL);
  CHECK_EQ(uv_udp_bind(&sender, ADDRESS(&address), 0), UV_EADDRINUSE);
  CHECK_EQ(uv_udp_recv_start(&receiver, NULL, note_datagram), UV_EINVAL);
  CHECK_EQ(uv_udp_recv_start(&receiver, alloc_static, NULL), UV_EINVAL);
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_static, note_datagram));
  CHECK_EQ(uv_udp_recv_start(&receiver, alloc_static, note_datagram), UV_EALREADY);
  finish_loop(LOOP);
}

TEST(two_handles_share_a_port_when_both_ask) {
  enter_network_namespace();
  unsigned flags[] = {UV_UDP_REUSEADDR, UV_UDP_REUSEPORT};
  uv_udp_t handles[4];
  for (int i = 0; i < 4; i++) {
    address = loopback(1000 + i / 2);
    CHECK_OK(uv_udp_init(LOOP, &handles[i]));
    CHECK_OK(uv_udp_bind(&handles[i], ADDRESS(&address), flags[i / 2]));
  }
  finish_loop(LOOP);
}

TEST(open_adopts_a_socket_and_its_connection) {
  uv_udp_t plain;
  address = bind_udp_on_loopback(&receiver, AF_INET);
  CHECK_OK(uv_udp_init(LOOP, &sender));
  CHECK_OK(uv_udp_open(&sender, dial(SOCK_DGRAM, address)));
  CHECK(socket_option(&sender, SOL_SOCKET, SO_REUSEADDR));
  CHECK(fcntl(descriptor_of(&sender), F_GETFL) & O_NONBLOCK);
  CHECK_EQ(try_send("x", NULL), 1);
  int other = SYS(socket(AF_INET, SOCK_DGRAM, 0));
  CHECK_EQ(uv_udp_open(&sender, other), UV_EBUSY);
  CHECK_OK(uv_udp_init(LOOP, &plain));
  CHECK_EQ(uv_udp_open_ex(&plain, other, UV_UDP_IPV6ONLY), UV_EINVAL);
  CHECK_OK(uv_udp_open_ex(&plain, other, UV_UDP_REUSEPORT));
  CHECK(!socket_option(&plain, SOL_SOCKET, SO_REUSEADDR));
  CHECK(socket_option(&plain, SOL_SOCKET, SO_REUSEPORT));
  finish_loop(LOOP);
}

TEST(try_send2_sends_a_batch) {
  uv_buf_t texts[] = {text_buffer("a"), text_buffer("b"), text_buffer("c")};
  uv_buf_t* buffers[] = {&texts[0], &texts[2]};
  unsigned counts[] = {2, 1};
  struct sockaddr* targets[] = {ADDRESS(&address), ADDRESS(&address)};
  bind_both(0);
  CHECK_EQ(uv_udp_try_send2(&sender, 2, buffers, counts, targets, 1), UV_EINVAL);
  CHECK_EQ(uv_udp_try_send2(&sender, 0, buffers, counts, targets, 0), UV_EINVAL);
  CHECK_EQ(uv_udp_try_send2(&sender, 2, buffers, counts, targets, 0), 2);
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_static, note_datagram));
  RUN_UNTIL(noted("<ab> <c>"));
  finish_loop(LOOP);
}

static void alloc_for_four(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  static char memory[4 << 16];
  *buffer = uv_buf_init(memory, sizeof memory);
}

TEST(recvmmsg_delivers_chunks_and_then_the_buffer) {
  bind_both(UV_UDP_RECVMMSG);
  CHECK(uv_udp_using_recvmmsg(&receiver) && !uv_udp_using_recvmmsg(&sender));
  send_letters("abcde");
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_for_four, note_datagram));
  RUN_UNTIL(noted("<e>"));
  CHECK_NOTES("<a>chunk <b>chunk <c>chunk <d>chunk free <e>chunk free");
  finish_loop(LOOP);
}

IMPROVEMENT(recvmmsg_with_a_small_buffer_does_not_spin) {
  bind_both(UV_UDP_RECVMMSG);
  send_letters("a");
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_small, note_datagram));
  CHECK_LE(run_for(20), 4);
  CHECK(noted("<a>"));
  finish_loop(LOOP);
}

IMPROVEMENT(stopping_in_the_middle_of_a_batch_loses_no_datagram) {
  bind_both(UV_UDP_RECVMMSG);
  send_letters("abcd");
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_for_four, receive_and_stop));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK(noted("<a>") && !noted("<b>"));
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_for_four, note_datagram));
  RUN_UNTIL(noted("<b>") && noted("<c>") && noted("<d>"));
  finish_loop(LOOP);
}

TEST(hop_limits_and_looping) {
  CHECK_OK(uv_udp_init_ex(LOOP, &sender, AF_INET));
  CHECK_EQ(uv_udp_set_ttl(&sender, 0), UV_EINVAL);
  CHECK_EQ(uv_udp_set_ttl(&sender, 256), UV_EINVAL);
  CHECK_EQ(uv_udp_set_multicast_ttl(&sender, 256), UV_EINVAL);
  CHECK_OK(uv_udp_set_ttl(&sender, 7));
  CHECK_OK(uv_udp_set_multicast_ttl(&sender, 9));
  CHECK_OK(uv_udp_set_multicast_loop(&sender, 0));
  CHECK_EQ(socket_option(&sender, IPPROTO_IP, IP_TTL), 7);
  CHECK_EQ(socket_option(&sender, IPPROTO_IP, IP_MULTICAST_TTL), 9);
  CHECK_EQ(socket_option(&sender, IPPROTO_IP, IP_MULTICAST_LOOP), 0);
  finish_loop(LOOP);
}

static void listen_on_every_address(void) {
  enter_network_namespace();
  CHECK_OK(uv_ip4_addr("0.0.0.0", 1000, &address));
  CHECK_OK(uv_udp_init(LOOP, &receiver));
  CHECK_OK(uv_udp_bind(&receiver, ADDRESS(&address), 0));
  CHECK_OK(uv_udp_recv_start(&receiver, alloc_static, note_datagram));
  bind_udp_on_loopback(&sender, AF_INET);
}

TEST(broadcast_must_be_turned_on) {
  listen_on_every_address();
  CHECK_OK(uv_ip4_addr("127.255.255.255", 1000, &address));
  CHECK_EQ(try_send("all", &address), UV_EACCES);
  CHECK_OK(uv_udp_set_broadcast(&sender, 1));
  CHECK_EQ(try_send("all", &address), 3);
  RUN_UNTIL(noted("<all>"));
  finish_loop(LOOP);
}

static const char GROUP[] = "239.1.2.3";
static const char LOCAL[] = "127.0.0.1";

/* A datagram sent straight to the receiver marks the end of the wait. */
static bool hears_the_group(void) {
  needs_real_kernel("an emulator lacks multicast options");
  struct sockaddr_in direct = loopback(1000);
  CHECK_OK(uv_ip4_addr(GROUP, 1000, &address));
  CHECK_OK(uv_udp_set_multicast_interface(&sender, LOCAL));
  CHECK_EQ(try_send("group", &address), 5);
  CHECK_EQ(try_send("end", &direct), 3);
  RUN_UNTIL(noted("<end>"));
  return strstr(take_notes(), "<group>");
}

TEST(multicast_reaches_members_only) {
  listen_on_every_address();
  CHECK(!hears_the_group());
  CHECK_OK(uv_udp_set_membership(&receiver, GROUP, LOCAL, UV_JOIN_GROUP));
  CHECK(hears_the_group());
  CHECK_OK(uv_udp_set_membership(&receiver, GROUP, LOCAL, UV_LEAVE_GROUP));
  CHECK(!hears_the_group());
  CHECK_EQ(uv_udp_set_membership(&receiver, GROUP, LOCAL, UV_LEAVE_GROUP), UV_EADDRNOTAVAIL);
  CHECK_EQ(uv_udp_set_membership(&receiver, GROUP, NULL, UV_JOIN_GROUP), UV_ENODEV);
  CHECK_EQ(uv_udp_set_membership(&receiver, GROUP, LOCAL, (uv_membership)2), UV_EINVAL);
  CHECK_EQ(uv_udp_set_membership(&receiver, "nonsense", NULL, UV_JOIN_GROUP), UV_EINVAL);
  CHECK_EQ(uv_udp_set_multicast_interface(&sender, "nonsense"), UV_EINVAL);
  finish_loop(LOOP);
}

TEST(source_membership_filters_by_sender) {
  listen_on_every_address();
  CHECK_OK(uv_udp_set_source_membership(&receiver, GROUP, LOCAL, "127.0.0.2", UV_JOIN_GROUP));
  CHECK(!hears_the_group());
  CHECK_OK(uv_udp_set_source_membership(&receiver, GROUP, LOCAL, LOCAL, UV_JOIN_GROUP));
  CHECK(hears_the_group());
  CHECK_OK(uv_udp_set_source_membership(&receiver, GROUP, LOCAL, LOCAL, UV_LEAVE_GROUP));
  CHECK(!hears_the_group());
  CHECK_EQ(uv_udp_set_source_membership(&receiver, GROUP, LOCAL, "::1", UV_JOIN_GROUP), UV_EINVAL);
  finish_loop(LOOP);
}

TEST(ipv6_options_and_memberships) {
  needs_real_kernel("an emulator lacks multicast options");
  enter_network_namespace();
  struct sockaddr_in6 local;
  CHECK_OK(uv_ip6_addr("::1", 1000, &local));
  CHECK_OK(uv_udp_init(LOOP, &sender));
  if (access("/proc/net/if_inet6", F_OK) != 0 || !*read_file("/proc/net/if_inet6"))
    skip("no IPv6");
  CHECK_OK(uv_udp_bind(&sender, ADDRESS(&local), UV_UDP_IPV6ONLY));
  CHECK_OK(uv_udp_set_ttl(&sender, 7));
  CHECK_OK(uv_udp_set_multicast_ttl(&sender, 9));
  CHECK_OK(uv_udp_set_multicast_loop(&sender, 0));
  CHECK_OK(uv_udp_set_multicast_interface(&sender, "::%lo"));
  CHECK_EQ(socket_option(&sender, IPPROTO_IPV6, IPV6_UNICAST_HOPS), 7);
  CHECK_EQ(socket_option(&sender, IPPROTO_IPV6, IPV6_MULTICAST_HOPS), 9);
  CHECK_EQ(socket_option(&sender, IPPROTO_IPV6, IPV6_MULTICAST_LOOP), 0);
  CHECK_EQ(socket_option(&sender, IPPROTO_IPV6, IPV6_MULTICAST_IF), 1);
  CHECK_OK(uv_udp_set_membership(&sender, "ff02::1234", "::%lo", UV_JOIN_GROUP));
  CHECK(strstr(read_file("/proc/net/igmp6"), "ff020000000000000000000000001234"));
  CHECK_OK(uv_udp_set_source_membership(&sender, "ff32::1", "::%lo", "::1", UV_JOIN_GROUP));
  CHECK(strstr(read_file("/proc/net/mcfilter6"), "ff320000000000000000000000000001"));
  CHECK_EQ(try_send("self", &local), 4);
  CHECK_OK(uv_udp_recv_start(&sender, alloc_static, note_datagram));
  RUN_UNTIL(noted("<self>"));
  finish_loop(LOOP);
}

IMPROVEMENT(hop_limits_reach_an_ipv6_socket_that_is_not_bound) {
  if (uv_udp_init_ex(LOOP, &sender, AF_INET6) == UV_EAFNOSUPPORT)
    skip("there is no IPv6");
  CHECK_OK(uv_udp_set_ttl(&sender, 7));
  CHECK_EQ(socket_option(&sender, IPPROTO_IPV6, IPV6_UNICAST_HOPS), 7);
  finish_loop(LOOP);
}
