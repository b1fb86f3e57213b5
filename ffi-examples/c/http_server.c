/* http_server [PORT]: the main thread accepts connections and deals them to a worker on each core.
 * On SIGTERM it finishes the requests that have begun, and exits. Requests have no bodies. */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "example.h"

enum { GRACE_MS = 10000, HIGH_WATER = 64 * 1024 };

/* ---- Each worker's thread ---- */

struct client {
  uv_tcp_t tcp;
  uv_shutdown_t shutdown;
  bool is_in_request;
  /* How much of the blank line that ends a request has come. */
  int matched;
};

static _Thread_local char response[128];
static _Thread_local bool is_stopping;

static void drop(uv_stream_t* stream) {
  if (!uv_is_closing(HANDLE(stream)))
    uv_close(HANDLE(stream), free_handle);
}

static void on_shut_down(uv_shutdown_t* request, int status) {
  drop(request->handle);
}

/* Closes once the responses have gone. */
static void hang_up(struct client* client) {
  uv_read_stop(STREAM(client));
  if (uv_is_writable(STREAM(client)))
    CHECK(uv_shutdown(&client->shutdown, STREAM(client), on_shut_down));
}

static void hang_up_if_idle(uv_handle_t* handle, void* unused) {
  int descriptor;
  int unread = 0;
  if (handle->type != UV_TCP || uv_fileno(handle, &descriptor) < 0)
    return;
  ioctl(descriptor, FIONREAD, &unread);
  if (!((struct client*)handle)->is_in_request && unread == 0)
    hang_up((struct client*)handle);
}

static void on_written(uv_write_t* request, int status) {
  if (status < 0)
    drop(request->handle);
  free(request);
}

static void lend_buffer(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  static _Thread_local char space[4096];
  *buffer = uv_buf_init(space, sizeof space);
}

static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  struct client* client = (struct client*)stream;
  for (ssize_t i = 0; i < count; i++) {
    char byte = buffer->base[i];
    client->matched = byte == "\r\n\r\n"[client->matched] ? client->matched + 1 : byte == '\r';
    client->is_in_request = client->matched < 4;
    if (!client->is_in_request) {
      uv_buf_t text = uv_buf_init(response, strlen(response));
      client->matched = 0;
      CHECK(uv_write(allocate(sizeof(uv_write_t)), stream, &text, 1, on_written));
    }
  }
  if (count == UV_EOF)
    hang_up(client);
  else if (count < 0)
    drop(stream);
  else if (uvite_stream_is_full(stream))
    uv_read_stop(stream); /* It asks faster than it listens. */
  else if (is_stopping)
    hang_up_if_idle(HANDLE(stream), NULL);
}

static void on_client_drained(uv_stream_t* stream, int status) {
  if (status < 0 || !uv_is_writable(stream))
    return;
  CHECK(uv_read_start(stream, lend_buffer, on_read));
  if (is_stopping)
    hang_up_if_idle(HANDLE(stream), NULL);
}

static void on_message(uvite_channel_t* channel, int status, void* message) {
  if (status < 0) {
    is_stopping = true;
    uv_walk(channel->loop, hang_up_if_idle, NULL);
    return;
  }
  struct client* client = allocate(sizeof *client);
  CHECK(uv_tcp_init(channel->loop, &client->tcp));
  CHECK(uvite_channel_accept(channel, STREAM(client)));
  CHECK(uvite_stream_set_water_marks(STREAM(client), HIGH_WATER, 0, on_client_drained));
  CHECK(uv_read_start(STREAM(client), lend_buffer, on_read));
}

static void start_worker(uvite_channel_t* channel, void* number) {
  snprintf(response, sizeof response, "HTTP/1.1 200 OK\r\nContent-Length: 12\r\n\r\nworker %4d\n",
           (int)(intptr_t)number);
  CHECK(uvite_channel_read_start(channel, on_message));
}

/* ---- The main thread ---- */

static uv_tcp_t server;
static uvite_worker_t* workers;
static int worker_count;
/* Accepted, and waiting for a worker to have room. Others wait in the kernel meanwhile. */
static uv_tcp_t* next_client;

static int send_to_any_worker(uv_tcp_t* client) {
  static unsigned turn;
  int status = UV_EAGAIN;
  for (int tries = 0; status == UV_EAGAIN && tries < worker_count; tries++)
    status =
        uvite_channel_send_stream(CHANNEL(&workers[turn++ % worker_count]), NULL, STREAM(client));
  return status;
}

static void deal(void) {
  while (!next_client || send_to_any_worker(next_client) != UV_EAGAIN) {
    if (next_client)
      drop(STREAM(next_client));
    next_client = allocate(sizeof *next_client);
    CHECK(uv_tcp_init(server.loop, next_client));
    if (uv_accept(STREAM(&server), STREAM(next_client)) < 0) {
      drop(STREAM(next_client));
      next_client = NULL;
      return;
    }
  }
}

static void on_connection(uv_stream_t* listener, int status) {
  CHECK(status);
  deal();
}

static void on_worker_drained(uvite_channel_t* channel, int status) {
  deal();
}

static void give_up(uv_timer_t* timer) {
  for (int i = 0; i < worker_count; i++)
    uv_close(HANDLE(&workers[i]), NULL);
}

static void stop(uv_signal_t* handle, int number) {
  static uv_timer_t grace;
  uv_close(HANDLE(&server), NULL);
  for (int i = 0; i < worker_count; i++)
    uvite_worker_stop(&workers[i]);
  CHECK(uv_timer_init(handle->loop, &grace));
  CHECK(uv_timer_start(&grace, give_up, GRACE_MS, 0));
  uv_unref(HANDLE(&grace));
  puts("stopping");
}

int main(int argc, char** argv) {
  struct rlimit descriptors;
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);

  worker_count = (int)uv_available_parallelism();
  workers = allocate(worker_count * sizeof *workers);
  for (intptr_t i = 0; i < worker_count; i++) {
    uvite_worker_options_t options = {.start_cb = start_worker, .arg = (void*)i};
    CHECK(uvite_worker_start(uv_default_loop(), &workers[i], &options));
    uvite_channel_set_drain_cb(CHANNEL(&workers[i]), on_worker_drained);
  }
  on_sigterm(stop);
  serve(&server, argc > 1 ? argv[1] : "0", on_connection);
  printf("%d workers\n", worker_count);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  puts("stopped");
}
