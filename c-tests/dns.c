/* Name look-ups, with an /etc, a network and a name server that the case makes for itself. */
#include "test.h"

static uv_getaddrinfo_t by_name;
static uv_getnameinfo_t by_address;
static const struct addrinfo stream_over_ipv4 = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};

static void isolate(void) {
  enter_network_namespace();
  replace_system_settings();
  unsetenv("LOCALDOMAIN");
  unsetenv("RES_OPTIONS");
  write_file("/etc/nsswitch.conf", "hosts: files dns\nservices: files\n");
  write_file("/etc/resolv.conf", "nameserver 127.0.0.1\noptions attempts:1\n");
  write_file("/etc/services", "demo 4321/tcp\n");
  write_file("/etc/hosts",
             "127.0.0.5 plain.test\n"
             "127.0.0.6 xn--bcher-kva.test\n"
             "127.0.0.7 xn--r8jz45g.xn--zckzah\n");
}

static void note_address(uv_getaddrinfo_t* request, int status, struct addrinfo* list) {
  char text[INET6_ADDRSTRLEN];
  CHECK_PTR(list, request->addrinfo);
  if (status < 0) {
    note("%s", status_name(status));
  } else {
    CHECK_OK(uv_ip_name(list->ai_addr, text, sizeof text));
    note("%s:%d", text, ntohs(((struct sockaddr_in*)list->ai_addr)->sin_port));
  }
  uv_freeaddrinfo(list);
}

static void check_look_up(const char* name, const char* service, const struct addrinfo* hints,
                          const char* expected) {
  int status = uv_getaddrinfo(LOOP, &by_name, NULL, name, service, hints);
  note_address(&by_name, status, by_name.addrinfo);
  CHECK_NOTES(expected);
  CHECK_OK(uv_getaddrinfo(LOOP, &by_name, note_address, name, service, hints));
  CHECK_NOTES("");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES(expected);
}

TEST(names_numbers_and_services) {
  isolate();
  check_look_up("plain.test", "demo", &stream_over_ipv4, "127.0.0.5:4321");
  check_look_up("PLAIN.test", NULL, &stream_over_ipv4, "127.0.0.5:0");
  check_look_up(NULL, "80", &stream_over_ipv4, "127.0.0.1:80");
  check_look_up("127.0.0.9", "80", NULL, "127.0.0.9:80");
  finish_loop(LOOP);
}

TEST(international_names_are_looked_up_as_punycode) {
  isolate();
  check_look_up("bücher.test", NULL, &stream_over_ipv4, "127.0.0.6:0");
  check_look_up("例え。テスト", NULL, &stream_over_ipv4, "127.0.0.7:0");
  finish_loop(LOOP);
}

TEST(errors_have_libuvs_numbers) {
  isolate();
  check_look_up("plain.test", "nothing", &stream_over_ipv4, "EAI_SERVICE");
  check_look_up("plain.test", NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, "EAI_NONAME");
  check_look_up("plain.test", NULL, &(struct addrinfo){.ai_flags = -1}, "EAI_BADFLAGS");
  check_look_up("plain.test", NULL, &(struct addrinfo){.ai_family = AF_UNIX}, "EAI_FAMILY");
  check_look_up("plain.test", "80", &(struct addrinfo){.ai_socktype = 99}, "EAI_SOCKTYPE");
  check_look_up("no-server.test", NULL, &stream_over_ipv4, "EAI_AGAIN");
  finish_loop(LOOP);
}

TEST(bad_arguments_are_refused_at_once) {
  char long_name[400] = "";
  struct sockaddr unknown = {.sa_family = AF_UNIX};
  isolate();
  memset(long_name, 'a', sizeof long_name - 1);
  const char* names[] = {NULL, "", "\xff.test", long_name};
  for (int i = 0; i < COUNT(names); i++)
    CHECK_EQ(uv_getaddrinfo(LOOP, &by_name, note_address, names[i], NULL, NULL), UV_EINVAL);
  CHECK_EQ(uv_getaddrinfo(LOOP, NULL, note_address, "plain.test", NULL, NULL), UV_EINVAL);
  CHECK_EQ(uv_getnameinfo(LOOP, &by_address, NULL, NULL, 0), UV_EINVAL);
  CHECK_EQ(uv_getnameinfo(LOOP, &by_address, NULL, &unknown, 0), UV_EINVAL);
  CHECK(!uv_loop_alive(LOOP));
  finish_loop(LOOP);
}

/* Returns the question with the header of an answer that says "no such name". */
static void deny_the_name(uv_udp_t* server, ssize_t count, const uv_buf_t* buffer,
                          const struct sockaddr* client, unsigned flags) {
  if (count <= 0)
    return;
  uv_buf_t answer = uv_buf_init(buffer->base, count);
  answer.base[2] = (char)0x81;
  answer.base[3] = (char)0x83;
  CHECK_EQ(uv_udp_try_send(server, &answer, 1, client), count);
}

static void bind_name_server(uv_udp_t* server) {
  struct sockaddr_in address = loopback(53);
  CHECK_OK(uv_udp_init(LOOP, server));
  CHECK_OK(uv_udp_bind(server, ADDRESS(&address), 0));
  uv_unref(HANDLE(server));
}

TEST(a_name_that_the_server_denies_and_arguments_that_are_copied) {
  uv_udp_t server;
  char name[] = "missing.test";
  struct addrinfo hints = stream_over_ipv4;
  isolate();
  bind_name_server(&server);
  CHECK_OK(uv_udp_recv_start(&server, alloc_static, deny_the_name));
  CHECK_OK(uv_getaddrinfo(LOOP, &by_name, note_address, name, NULL, &hints));
  strcpy(name, "plain.test");
  hints.ai_flags = -1;
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("EAI_NONAME");
  finish_loop(LOOP);
}

static void note_work(uv_work_t* work, int status) {
  note("work");
}

TEST(slow_look_ups_leave_threads_for_other_work) {
  uv_udp_t server;
  uv_getaddrinfo_t slow[8];
  uv_work_t work;
  isolate();
  write_file("/etc/resolv.conf", "nameserver 127.0.0.1\noptions attempts:1 timeout:30\n");
  setenv("UV_THREADPOOL_SIZE", "4", 1);
  bind_name_server(&server);
  for (int i = 0; i < COUNT(slow); i++)
    CHECK_OK(uv_getaddrinfo(LOOP, &slow[i], note_address, "slow.test", NULL, &stream_over_ipv4));
  run_for(20);
  CHECK_OK(uv_queue_work(LOOP, &work, empty_job, note_work));
  RUN_UNTIL(noted("work"));
  CHECK_NOTES("work");
  CHECK_OK(uv_udp_recv_start(&server, alloc_static, deny_the_name));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  finish_loop(LOOP);
}

static void note_name(uv_getnameinfo_t* request, int status, const char* host,
                      const char* service) {
  if (status < 0)
    note("%s", status_name(status));
  else
    note("%s:%s", host, service);
}

static void check_reverse(const void* address, int flags, const char* expected) {
  int status = uv_getnameinfo(LOOP, &by_address, NULL, address, flags);
  note_name(&by_address, status, by_address.host, by_address.service);
  CHECK_NOTES(expected);
  CHECK_OK(uv_getnameinfo(LOOP, &by_address, note_name, address, flags));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES(expected);
}

TEST(names_of_addresses) {
  struct sockaddr_in known;
  struct sockaddr_in6 unknown;
  isolate();
  CHECK_OK(uv_ip4_addr("127.0.0.5", 4321, &known));
  CHECK_OK(uv_ip6_addr("::1", 99, &unknown));
  check_reverse(&known, 0, "plain.test:demo");
  check_reverse(&known, NI_NUMERICHOST | NI_NUMERICSERV, "127.0.0.5:4321");
  check_reverse(&unknown, NI_NUMERICHOST, "::1:99");
  check_reverse(&unknown, NI_NAMEREQD, "EAI_AGAIN");
  finish_loop(LOOP);
}
