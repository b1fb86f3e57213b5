/* proxy TARGET_PORT [PORT]: relays each connection to a port on loopback, with a pump each way.
 * A slow reader slows its writer down, and the proxy's memory does not grow. */
#include <inttypes.h>

#include "example.h"

struct session {
  uv_tcp_t ends[2];
  uvite_pump_t pumps[2];
  uv_connect_t connect;
  int pumps_running;
  int ends_open;
};

enum { CLIENT, TARGET };

static struct sockaddr_in target;

static void on_close(uv_handle_t* handle) {
  struct session* session = handle->data;
  if (--session->ends_open > 0)
    return;
  printf("%" PRIu64 " bytes up, %" PRIu64 " down\n", session->pumps[CLIENT].bytes,
         session->pumps[TARGET].bytes);
  free(session);
}

/* A failure is passed on as a reset, so that neither peer takes a part for the whole. */
static void end(struct session* session, int status) {
  for (int i = 0; i < 2; i++) {
    uv_tcp_t* tcp = &session->ends[i];
    if (!uv_is_closing(HANDLE(tcp)) && (status == 0 || uv_tcp_close_reset(tcp, on_close) < 0))
      uv_close(HANDLE(tcp), on_close);
  }
}

static void on_pumped(uvite_pump_t* pump, int status) {
  struct session* session = pump->source->data;
  if (--session->pumps_running == 0 || status < 0)
    end(session, status);
}

static void on_connect(uv_connect_t* request, int status) {
  struct session* session = request->handle->data;
  for (int i = 0; i < 2 && status == 0; i++) {
    uv_stream_t* source = STREAM(&session->ends[i]);
    status = uvite_pump_start(&session->pumps[i], source, STREAM(&session->ends[!i]), 0, on_pumped);
    session->pumps_running += status == 0;
  }
  if (status < 0)
    end(session, status);
}

static void on_connection(uv_stream_t* server, int status) {
  struct session* session = allocate(sizeof *session);
  CHECK(status);
  for (int i = 0; i < 2; i++) {
    CHECK(uv_tcp_init(server->loop, &session->ends[i]));
    session->ends[i].data = session;
    session->ends_open++;
  }
  CHECK(uv_accept(server, STREAM(&session->ends[CLIENT])));
  status = uv_tcp_connect(&session->connect, &session->ends[TARGET], (struct sockaddr*)&target,
                          on_connect);
  if (status < 0)
    end(session, status);
}

int main(int argc, char** argv) {
  uv_tcp_t server;
  if (argc < 2) {
    fputs("usage: proxy TARGET_PORT [PORT]\n", stderr);
    return EXIT_FAILURE;
  }
  target = loopback(argv[1]);
  serve(&server, argc > 2 ? argv[2] : "0", on_connection);
  return uv_run(server.loop, UV_RUN_DEFAULT);
}
