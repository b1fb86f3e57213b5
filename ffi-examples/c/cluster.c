/* cluster [PORT]: processes share one listening socket, and one that dies is replaced. Each answers
 * a connection with its process id. The primary keeps the socket open, so clients just wait in the
 * meantime. SIGTERM ends them all. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "example.h"

enum { MEMBERS = 2, SOCKET_FD = 3, RESTART_MS = 100 };

static uv_tcp_t server;

/* ---- A member ---- */

static void answer(uv_stream_t* listener, int status) {
  char text[32];
  uv_buf_t line = uv_buf_init(text, snprintf(text, sizeof text, "%d\n", uv_os_getpid()));
  uv_tcp_t* client = allocate(sizeof *client);
  CHECK(status);
  CHECK(uv_tcp_init(listener->loop, client));
  CHECK(uv_accept(listener, STREAM(client)));
  /* A new connection has room for one line. */
  uv_try_write(STREAM(client), &line, 1);
  uv_close(HANDLE(client), free_handle);
}

static void leave(uv_poll_t* lifeline, int status, int events) {
  uv_close(HANDLE(lifeline), NULL);
  uv_close(HANDLE(&server), NULL);
}

static int be_member(void) {
  uv_poll_t lifeline;
  signal(SIGPIPE, SIG_IGN);
  CHECK(uv_tcp_init(uv_default_loop(), &server));
  CHECK(uv_tcp_open(&server, SOCKET_FD));
  CHECK(uv_listen(STREAM(&server), SOMAXCONN, answer));
  CHECK(uv_poll_init(server.loop, &lifeline, STDIN_FILENO));
  CHECK(uv_poll_start(&lifeline, UV_READABLE, leave));
  return uv_run(server.loop, UV_RUN_DEFAULT);
}

/* ---- The primary ---- */

static uv_timer_t starters[MEMBERS];
/* The members read this pipe. It ends when the primary closes it or dies. */
static uv_file lifeline[2];
static bool is_stopping;

static void start_member(uv_timer_t* starter);

static void on_member_exit(uv_process_t* process, int64_t status, int signal_number) {
  if (!is_stopping) {
    printf("lost %d\n", process->pid);
    CHECK(uv_timer_start(process->data, start_member, RESTART_MS, 0));
  }
  uv_close(HANDLE(process), free_handle);
}

static void start_member(uv_timer_t* starter) {
  uv_stdio_container_t stdio[] = {
      {.flags = UV_INHERIT_FD, .data.fd = lifeline[0]},
      {.flags = UV_IGNORE},
      {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
      [SOCKET_FD] = {.flags = UV_INHERIT_STREAM, .data.stream = STREAM(&server)},
  };
  uv_process_options_t options = {.file = "/proc/self/exe",
                                  .args = (char*[]){"cluster", "--member", NULL},
                                  .exit_cb = on_member_exit,
                                  .stdio = stdio,
                                  .stdio_count = SOCKET_FD + 1};
  uv_process_t* process = allocate(sizeof *process);
  process->data = starter;
  CHECK(uv_spawn(starter->loop, process, &options));
  printf("started %d\n", process->pid);
}

static void stop(uv_signal_t* handle, int number) {
  is_stopping = true;
  close(lifeline[1]);
  uv_close(HANDLE(&server), NULL);
  for (int i = 0; i < MEMBERS; i++)
    uv_close(HANDLE(&starters[i]), NULL);
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "--member") == 0)
    return be_member();

  /* A loop accepts on every handle that listens, so the primary does its listening by hand. */
  uv_os_fd_t descriptor;
  bind_loopback(&server, argc > 1 ? argv[1] : "0");
  CHECK(uv_fileno(HANDLE(&server), &descriptor));
  CHECK(listen(descriptor, SOMAXCONN) == 0 ? 0 : uv_translate_sys_error(errno));
  on_sigterm(stop);
  print_port(&server);

  CHECK(uv_pipe(lifeline, 0, 0));
  for (int i = 0; i < MEMBERS; i++) {
    CHECK(uv_timer_init(server.loop, &starters[i]));
    start_member(&starters[i]);
  }
  uv_run(server.loop, UV_RUN_DEFAULT);
  puts("stopped");
}
