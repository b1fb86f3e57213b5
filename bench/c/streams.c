/* TCP and pipes between two loops on two threads. bare_epoll.c has the floors. */
#include <string.h>

#include "bench.h"

struct message {
  uv_write_t request;
  char bytes[MESSAGE_SIZE];
};

static char payload[CHUNK_SIZE];
static long connections;

static uv_stream_t* open_stream(uv_loop_t* loop, enum transport transport, int fd) {
  union uv_any_handle* any = zeroed(1, sizeof *any);
  if (transport == TCP) {
    OK(uv_tcp_init(loop, &any->tcp));
    OK(uv_tcp_open(&any->tcp, fd));
  } else {
    OK(uv_pipe_init(loop, &any->pipe, 0));
    OK(uv_pipe_open(&any->pipe, fd));
  }
  return &any->stream;
}

static void on_sent(uv_write_t* request, int status) {
  OK(status);
  free(request);
}

static void send_message(uv_stream_t* stream, const char* bytes) {
  struct message* message = malloc(sizeof *message);
  REQUIRE(message != NULL);
  memcpy(message->bytes, bytes, MESSAGE_SIZE);
  uv_buf_t buffer = uv_buf_init(message->bytes, MESSAGE_SIZE);
  OK(uv_write(&message->request, stream, &buffer, 1, on_sent));
}

static void echo(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  if (size == 0)
    return;
  REQUIRE(size == MESSAGE_SIZE);
  send_message(stream, buffer->base);
}

static void count_and_echo(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  if (size > 0 && connections == 1)
    count_round_trip();
  else if (size > 0)
    count(1);
  echo(stream, size, buffer);
}

static void ping_pong(enum transport transport, long size, uv_loop_t* server) {
  connections = size;
  for (long i = 0; i < size; i++) {
    int ends[2];
    connected_pair(transport, ends);
    uv_stream_t* client = open_stream(uv_default_loop(), transport, ends[0]);
    OK(uv_read_start(client, lend_buffer, count_and_echo));
    OK(uv_read_start(open_stream(server, transport, ends[1]), lend_buffer, echo));
    send_message(client, payload);
  }
  if (server != uv_default_loop())
    run_in_thread(server);
  run_default_loop();
}

static void round_trip(long transport) {
  ping_pong(transport, 1, new_loop());
}

static void on_one_loop(long transport) {
  ping_pong(transport, 1, uv_default_loop());
}

static void busy(long transport) {
  ping_pong(transport, BUSY_CONNECTIONS, new_loop());
}

struct exchanger {
  uv_write_t request;
  size_t received;
};
static size_t exchanged_size;

static void send_large(uv_stream_t* stream) {
  struct exchanger* exchanger = stream->data;
  uv_buf_t buffer = uv_buf_init(payload, exchanged_size);
  exchanger->received = 0;
  OK(uv_write(&exchanger->request, stream, &buffer, 1, NULL));
}

static void answer_large(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  struct exchanger* exchanger = stream->data;
  (void)buffer;
  exchanger->received += OK(size);
  if (exchanger->received < exchanged_size)
    return;
  if (stream->loop == uv_default_loop())
    count_round_trip();
  send_large(stream);
}

/* Messages as large as the reads of a bulk transfer, but each waits for an answer. */
static void large_round_trip(long size) {
  uv_loop_t* loops[2] = {uv_default_loop(), new_loop()};
  uv_stream_t* streams[2];
  int ends[2];
  exchanged_size = size;
  connected_pair(TCP, ends);
  for (int i = 0; i < 2; i++) {
    streams[i] = open_stream(loops[i], TCP, ends[i]);
    streams[i]->data = zeroed(1, sizeof(struct exchanger));
    OK(uv_read_start(streams[i], lend_buffer, answer_large));
  }
  send_large(streams[0]);
  run_in_thread(loops[1]);
  run_default_loop();
}

static void write_chunk(uv_write_t* request, int status) {
  uv_buf_t buffer = uv_buf_init(payload, CHUNK_SIZE);
  OK(status);
  OK(uv_write(request, request->data, &buffer, 1, write_chunk));
}

static void count_chunks(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  static size_t received;
  (void)stream;
  (void)buffer;
  received += OK(size);
  if (received >= CHUNK_SIZE) {
    received -= CHUNK_SIZE;
    count(1);
  }
}

/* An operation moves 64 KiB. */
static void bulk(long transport) {
  uv_loop_t* sender = new_loop();
  int ends[2];
  connected_pair(transport, ends);
  OK(uv_read_start(open_stream(uv_default_loop(), transport, ends[0]), lend_buffer, count_chunks));
  uv_write_t request = {.data = open_stream(sender, transport, ends[1])};
  write_chunk(&request, 0);
  run_in_thread(sender);
  run_default_loop();
}

static struct sockaddr_in server_address;

static uv_tcp_t* new_tcp(uv_loop_t* loop) {
  uv_tcp_t* tcp = zeroed(1, sizeof *tcp);
  OK(uv_tcp_init(loop, tcp));
  return tcp;
}

static void accept_and_close(uv_stream_t* listener, int status) {
  uv_tcp_t* peer = new_tcp(listener->loop);
  OK(status);
  OK(uv_accept(listener, (uv_stream_t*)peer));
  uv_close((uv_handle_t*)peer, free_handle);
}

static void start_client(void);

static void on_end(uv_stream_t* client, ssize_t size, const uv_buf_t* buffer) {
  (void)buffer;
  if (size == 0)
    return;
  REQUIRE(size == UV_EOF);
  uv_close((uv_handle_t*)client, free_handle);
  count(1);
  start_client();
}

static void on_connect(uv_connect_t* request, int status) {
  OK(status);
  OK(uv_read_start(request->handle, lend_buffer, on_end));
  free(request);
}

static void start_client(void) {
  uv_connect_t* request = zeroed(1, sizeof *request);
  struct sockaddr* address = (struct sockaddr*)&server_address;
  OK(uv_tcp_connect(request, new_tcp(uv_default_loop()), address, on_connect));
}

/* An operation is a connection: made, accepted, and closed at both ends. */
static void churn(long clients) {
  uv_stream_t* listener =
      open_stream(new_loop(), TCP, loopback_socket(SOCK_STREAM, &server_address));
  OK(uv_listen(listener, SOMAXCONN, accept_and_close));
  run_in_thread(listener->loop);
  for (long i = 0; i < clients; i++)
    start_client();
  run_default_loop();
}

static void on_queued_write(uv_write_t* request, int status) {
  (void)request;
  OK(status);
}

static void drop(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  (void)stream;
  (void)buffer;
  OK(size);
}

/* The reader starts only when all the small writes have been queued. */
static void queued_writes(long size) {
  uv_write_t* requests = zeroed(size, sizeof *requests);
  uv_buf_t buffer = uv_buf_init(payload, MESSAGE_SIZE);
  int ends[2];
  connected_pair(PIPE, ends);
  uv_stream_t* writer = open_stream(uv_default_loop(), PIPE, ends[0]);
  uv_stream_t* reader = open_stream(new_loop(), PIPE, ends[1]);
  OK(uv_read_start(reader, lend_buffer, drop));
  memset(requests, 1, size * sizeof *requests);

  start_measuring();
  for (long i = 0; i < size; i++)
    OK(uv_write(&requests[i], writer, &buffer, 1, on_queued_write));
  run_in_thread(reader->loop);
  run_default_loop();
  REQUIRE(uv_stream_get_write_queue_size(writer) == 0);
  finish_measuring(size);
}

ROW("tcp/round-trip", round_trip, TCP)
ROW("tcp/round-trip/32KiB", large_round_trip, 32 * 1024)
ROW("pipe/round-trip", round_trip, PIPE)
ROW("tcp/one-loop", on_one_loop, TCP)
ROW("tcp/busy", busy, TCP)
ROW("pipe/busy", busy, PIPE)
ROW("tcp/bulk", bulk, TCP)
ROW("pipe/bulk", bulk, PIPE)
ROW("tcp/churn", churn, CHURN_CLIENTS)
ROW("sweep/queued-writes", queued_writes, 1000000)
