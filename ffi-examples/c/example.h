/* What the examples share. An error that they cannot go on from ends the program. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <uvite.h>

/* A callback's parameters are fixed by its type, and few callbacks need them all. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define HANDLE(pointer) ((uv_handle_t*)(pointer))
#define STREAM(pointer) ((uv_stream_t*)(pointer))
#define CHANNEL(pointer) ((uvite_channel_t*)(pointer))
#define CHECK(call) check(call, #call)

static inline void check(int status, const char* what) {
  if (status < 0) {
    fprintf(stderr, "%s: %s\n", what, uv_strerror(status));
    exit(EXIT_FAILURE);
  }
}

static inline void* allocate(size_t size) {
  void* memory = calloc(1, size);
  check(memory ? 0 : UV_ENOMEM, "calloc");
  return memory;
}

static inline void free_handle(uv_handle_t* handle) {
  free(handle);
}

/* The loopback address with the port that the text names. */
static inline struct sockaddr_in loopback(const char* port) {
  struct sockaddr_in address;
  char* end;
  long number = strtol(port, &end, 10);
  check(end == port || *end || number < 0 || number > 65535 ? UV_EINVAL : 0, "the port");
  CHECK(uv_ip4_addr("127.0.0.1", (int)number, &address));
  return address;
}

/* Port 0 picks a free one. */
static inline void bind_loopback(uv_tcp_t* server, const char* port) {
  struct sockaddr_in address = loopback(port);
  CHECK(uv_tcp_init(uv_default_loop(), server));
  CHECK(uv_tcp_bind(server, (struct sockaddr*)&address, 0));
}

static inline void print_port(uv_tcp_t* server) {
  struct sockaddr_in address;
  int size = sizeof address;
  CHECK(uv_tcp_getsockname(server, (struct sockaddr*)&address, &size));
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("listening on port %d\n", ntohs(address.sin_port));
}

static inline void serve(uv_tcp_t* server, const char* port, uv_connection_cb on_connection) {
  /* A write to a peer that has gone is then an error, and not the end of the process. */
  signal(SIGPIPE, SIG_IGN);
  bind_loopback(server, port);
  CHECK(uv_listen(STREAM(server), SOMAXCONN, on_connection));
  print_port(server);
}

/* Calls back on SIGTERM, without keeping the loop alive for it. */
static inline void on_sigterm(uv_signal_cb callback) {
  static uv_signal_t handle;
  CHECK(uv_signal_init(uv_default_loop(), &handle));
  CHECK(uv_signal_start_oneshot(&handle, callback, SIGTERM));
  uv_unref(HANDLE(&handle));
}

#endif
