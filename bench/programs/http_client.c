/* http_client PORT CONNECTIONS keeps one request in flight on each connection
 * until the server goes. It uses no libuv, so both libraries meet the same load. */
#include <arpa/inet.h>
#include <err.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { MAX_EVENTS = 64 };

/* The server ends each response with this byte, and uses it nowhere else. */
static const char END_OF_RESPONSE = '!';

static void send_request(int fd) {
  static const char request[] = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  if (write(fd, request, sizeof request - 1) < 0)
    exit(0);
}

int main(int argc, char** argv) {
  if (argc != 3)
    errx(2, "usage: http_client PORT CONNECTIONS");
  struct sockaddr_in server = {
      .sin_family = AF_INET,
      .sin_port = htons(atoi(argv[1])),
      .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
  };
  int epoll = epoll_create1(0);
  for (int i = 0; i < atoi(argv[2]); i++) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    if (connect(fd, (struct sockaddr*)&server, sizeof server) != 0)
      err(1, "connect");
    if (epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) != 0)
      err(1, "epoll_ctl");
    send_request(fd);
  }

  for (;;) {
    struct epoll_event events[MAX_EVENTS];
    int ready = epoll_wait(epoll, events, MAX_EVENTS, -1);
    for (int i = 0; i < ready; i++) {
      char response[1024];
      ssize_t size = read(events[i].data.fd, response, sizeof response);
      if (size <= 0)
        return 0;
      if (response[size - 1] == END_OF_RESPONSE)
        send_request(events[i].data.fd);
    }
  }
}
