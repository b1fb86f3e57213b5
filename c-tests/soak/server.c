/* Echoes, reading no more from a connection until its echo has been written. */

#include "soak.h"

typedef struct {
  uv_tcp_t tcp;
  uv_shutdown_t shutdown;
  bool has_begun;
} connection_t;

typedef struct {
  uv_write_t write;
  char bytes[];
} echo_t;

static uv_tcp_t servers[PORTS];

static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer);

/* Only a client's reset may cause an error. The client checks that nothing else cuts it short. */
static void drop(uv_stream_t* stream, int status) {
  if (status != 0 && status != UV_ECONNRESET && status != UV_EPIPE && status != UV_ENOTCONN)
    FAIL("the server got %s", uv_err_name(status));
  uv_close(HANDLE(stream), (uv_close_cb)free);
}

static void on_echoed(uv_write_t* write, int status) {
  uv_stream_t* stream = write->handle;
  free(write);
  if (status == 0)
    CHECK_OK(uv_read_start(stream, alloc_static, on_read));
  else
    drop(stream, status);
}

static void on_shut_down(uv_shutdown_t* shutdown, int status) {
  drop(shutdown->handle, status);
}

static void echo(uv_stream_t* stream, const char* bytes, size_t count) {
  echo_t* echo = malloc(sizeof *echo + count);
  uv_buf_t copy = uv_buf_init(memcpy(echo->bytes, bytes, count), count);
  CHECK_OK(uv_read_stop(stream));
  CHECK_OK(uv_write(&echo->write, stream, &copy, 1, on_echoed));
}

static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  connection_t* connection = (connection_t*)stream;
  if (count == UV_EOF) {
    CHECK_OK(uv_shutdown(&connection->shutdown, stream, on_shut_down));
  } else if (count < 0) {
    drop(stream, count);
  } else if (count > 0 && !connection->has_begun && (uint8_t)buffer->base[0] == FATAL_BYTE) {
    CHECK_OK(uv_tcp_close_reset(&connection->tcp, (uv_close_cb)free));
  } else if (count > 0) {
    connection->has_begun = true;
    echo(stream, buffer->base, count);
  }
}

static void on_connection(uv_stream_t* server, int status) {
  connection_t* connection = calloc(1, sizeof *connection);
  int send_buffer = 8192;
  CHECK_OK(status);
  CHECK_OK(uv_tcp_init(LOOP, &connection->tcp));
  CHECK_OK(uv_accept(server, STREAM(connection)));
  CHECK_OK(uv_tcp_nodelay(&connection->tcp, 1));
  /* So that a slow reader makes writes wait. */
  CHECK_OK(uv_send_buffer_size(HANDLE(connection), &send_buffer));
  CHECK_OK(uv_read_start(STREAM(connection), alloc_static, on_read));
}

void start_server(const int listeners[PORTS]) {
  for (int i = 0; i < PORTS; i++) {
    CHECK_OK(uv_tcp_init(LOOP, &servers[i]));
    CHECK_OK(uv_tcp_open(&servers[i], listeners[i]));
    CHECK_OK(uv_listen(STREAM(&servers[i]), SOMAXCONN, on_connection));
  }
}

void stop_server(void) {
  for (int i = 0; i < PORTS; i++)
    uv_close(HANDLE(&servers[i]), NULL);
}
