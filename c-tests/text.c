/* Versions, error names, addresses and UTF-16. */
#include "test.h"

#include <arpa/inet.h>

TEST(version) {
  CHECK_EQ(uv_version(), 0x013401);
  CHECK_EQ(uv_version(), UV_VERSION_HEX);
  CHECK_STR(uv_version_string(), "1.52.1");
}

static void check_error(int code, const char* name, const char* message) {
  char text[100];
  CHECK_STR(uv_err_name(code), name);
  CHECK_STR(uv_strerror(code), message);
  CHECK_STR(uv_err_name_r(code, text, sizeof text), name);
  CHECK_STR(uv_strerror_r(code, text, sizeof text), message);
}

TEST(every_error_has_its_name_and_message) {
#define CHECK_ERROR(name, message) check_error(UV_##name, #name, message);
  UV_ERRNO_MAP(CHECK_ERROR)
  check_error(-2, "ENOENT", "no such file or directory");
  check_error(-3008, "EAI_NONAME", "unknown node or service");
  check_error(-4095, "EOF", "end of file");
  CHECK_EQ(uv_translate_sys_error(EPIPE), UV_EPIPE);
  CHECK_EQ(uv_translate_sys_error(UV_EPIPE), UV_EPIPE);
  CHECK_EQ(uv_translate_sys_error(0), 0);
}

TEST(unknown_errors_and_short_buffers) {
  char text[32];
  CHECK_STR(uv_err_name_r(-9999, text, sizeof text), "Unknown system error -9999");
  CHECK_STR(uv_strerror_r(0, text, sizeof text), "Unknown system error 0");
  CHECK_STR(uv_err_name_r(UV_ENOENT, text, 4), "ENO");
  CHECK_STR(uv_strerror_r(UV_ENOENT, text, 3), "no");
  CHECK_STR(uv_strerror_r(UV_EOF, text, 0), "no");
  needs_no_sanitizer("libuv documents that these two leak");
  check_error(1234, "Unknown system error 1234", "Unknown system error 1234");
}

static const char* round_trip(int family, const char* text) {
  static char printed[INET6_ADDRSTRLEN];
  struct in6_addr address;
  int status = uv_inet_pton(family, text, &address);
  if (status == 0)
    status = uv_inet_ntop(family, &address, printed, sizeof printed);
  return status == 0 ? printed : status_name(status);
}

TEST(addresses_print_in_their_shortest_form) {
  CHECK_STR(round_trip(AF_INET, "255.0.10.1"), "255.0.10.1");
  CHECK_STR(round_trip(AF_INET6, "0:0:0:0:0:0:0:0"), "::");
  CHECK_STR(round_trip(AF_INET6, "2001:0DB8:0:0:1:0:0:1"), "2001:db8::1:0:0:1");
  CHECK_STR(round_trip(AF_INET6, "1:0:2:3:4:5:6:7"), "1:0:2:3:4:5:6:7");
  CHECK_STR(round_trip(AF_INET6, "1:2:3:4:5:6:7::"), "1:2:3:4:5:6:7:0");
  CHECK_STR(round_trip(AF_INET6, "::ffff:102:304"), "::ffff:1.2.3.4");
  CHECK_STR(round_trip(AF_INET6, "::1.2.3.4"), "::1.2.3.4");
  CHECK_STR(round_trip(AF_INET6, "fe80::1%anything"), "fe80::1");
}

TEST(malformed_addresses) {
  const char* four[] = {"", "1.2.3", "1.2.3.4.5", "256.1.1.1", "01.1.1.1", "1..2.3", " 1.2.3.4"};
  const char* six[] = {"", ":", ":::", "1::2::3", "12345::", "1:2:3:4:5:6:7:8:9", "::1.2.3", "g::"};
  char text[16];
  struct in_addr address = {htonl(INADDR_LOOPBACK)};
  for (int i = 0; i < COUNT(four); i++)
    CHECK_STR(round_trip(AF_INET, four[i]), "EINVAL");
  for (int i = 0; i < COUNT(six); i++)
    CHECK_STR(round_trip(AF_INET6, six[i]), "EINVAL");
  CHECK_STR(round_trip(AF_UNIX, "1.2.3.4"), "EAFNOSUPPORT");
  CHECK_EQ(uv_inet_pton(AF_INET, NULL, text), UV_EINVAL);
  CHECK_EQ(uv_inet_ntop(AF_UNIX, &address, text, sizeof text), UV_EAFNOSUPPORT);
  CHECK_EQ(uv_inet_ntop(AF_INET, &address, text, strlen("127.0.0.1")), UV_ENOSPC);
}

TEST(socket_addresses) {
  char text[INET6_ADDRSTRLEN];
  struct sockaddr_in four;
  struct sockaddr_in6 six;
  struct sockaddr_in expected = loopback(8080);
  memset(&four, 0xa5, sizeof four);
  CHECK_OK(uv_ip4_addr("127.0.0.1", 8080, &four));
  CHECK_OK(memcmp(&four, &expected, sizeof four));
  CHECK_OK(uv_ip4_name(&four, text, sizeof text));
  CHECK_STR(text, "127.0.0.1");
  CHECK_OK(uv_ip6_addr("fe80::1%lo", 443, &six));
  CHECK_EQ(ntohs(six.sin6_port), 443);
  CHECK_EQ(six.sin6_scope_id, 1);
  CHECK_OK(uv_ip6_name(&six, text, sizeof text));
  CHECK_STR(text, "fe80::1");
  CHECK_EQ(uv_ip_name(ADDRESS(&six), text, 7), UV_ENOSPC);
  CHECK_EQ(uv_ip_name(&(struct sockaddr){.sa_family = AF_UNIX}, text, 7), UV_EAFNOSUPPORT);
  CHECK_EQ(uv_ip4_addr("localhost", 1, &four), UV_EINVAL);
  CHECK_EQ(uv_ip6_addr("127.0.0.1", 1, &six), UV_EINVAL);
}

/* Characters of one to four bytes, then half of a surrogate pair. */
static const uint16_t WIDE[] = {'a', 0xe9, 0x20ac, 0xd83d, 0xde00, 0xd800, 0};
static const char NARROW[] = "aé€😀\xed\xa0\x80";

TEST(utf16_to_wtf8) {
  char* allocated = NULL;
  size_t length;
  CHECK_EQ(uv_utf16_length_as_wtf8(WIDE, -1), strlen(NARROW));
  CHECK_EQ(uv_utf16_length_as_wtf8(WIDE, 4), 9);
  CHECK_OK(uv_utf16_to_wtf8(WIDE, 2, NULL, &length));
  CHECK_EQ(length, 3);
  CHECK_OK(uv_utf16_to_wtf8(WIDE, -1, &allocated, &length));
  CHECK_STR(allocated, NARROW);
  CHECK_EQ(length, strlen(NARROW));
  free(allocated);
}

TEST(a_short_buffer_is_filled_and_told_the_length_it_needs) {
  for (size_t room = 0; room <= strlen(NARROW); room++) {
    char* text = malloc(room + 1);
    size_t length = room;
    CHECK_EQ(uv_utf16_to_wtf8(WIDE, COUNT(WIDE) - 1, &text, &length),
             room < strlen(NARROW) ? UV_ENOBUFS : 0);
    CHECK_EQ(length, strlen(NARROW));
    CHECK_EQ(strlen(text), room);
    CHECK_OK(memcmp(text, NARROW, room));
    free(text);
  }
}

TEST(wtf8_to_utf16) {
  uint16_t wide[COUNT(WIDE)];
  CHECK_EQ(uv_wtf8_length_as_utf16(NARROW), COUNT(WIDE));
  uv_wtf8_to_utf16(NARROW, wide, COUNT(wide));
  CHECK_OK(memcmp(wide, WIDE, sizeof wide));
  CHECK_EQ(uv_wtf8_length_as_utf16(""), 1);
  CHECK_EQ(uv_wtf8_length_as_utf16("\x80"), -1);
  CHECK_EQ(uv_wtf8_length_as_utf16("\xe2\x82"), -1);
  CHECK_EQ(uv_wtf8_length_as_utf16("\xf7\xbf\xbf\xbf"), -1);
}
