/* What libuv forbids, but programs do: running a loop from its callbacks, and using closing
 * handles. */

#include "test.h"

/* ---- Each kind of callback waits, in a nested run, for an event of every kind. ---- */

enum { TIMER, JOB, ASYNC, READ, WRITE, SIGNAL, FILE_EVENT, CLOSE, KINDS };

static int nesting_kind;
static int heard[KINDS];
static uv_async_t async;
static uv_pipe_t ends[2];

static void start_one_of_each(int round);

static bool has_heard(int count) {
  for (int kind = 0; kind < KINDS; kind++) {
    if (heard[kind] < count)
      return false;
  }
  return true;
}

static void hear(int kind) {
  if (++heard[kind] == 1 && kind == nesting_kind) {
    RUN_UNTIL(has_heard(1));
    start_one_of_each(1);
    RUN_UNTIL(has_heard(2));
  }
}

static void on_timer(uv_timer_t* timer) {
  hear(TIMER);
}

static void after_job(uv_work_t* job, int status) {
  hear(JOB);
}

static void on_async(uv_async_t* handle) {
  hear(ASYNC);
}

static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  if (count > 0)
    hear(READ);
}

static void on_written(uv_write_t* request, int status) {
  hear(WRITE);
}

static void on_signal(uv_signal_t* handle, int number) {
  hear(SIGNAL);
}

static void on_change(uv_fs_event_t* handle, const char* name, int events, int status) {
  hear(FILE_EVENT);
}

static void on_closed(uv_handle_t* handle) {
  hear(CLOSE);
}

static void start_one_of_each(int round) {
  static struct {
    uv_timer_t timer;
    uv_work_t job;
    uv_write_t write;
    uv_idle_t closing;
  } rounds[2];
  uv_buf_t byte = text_buffer("x");
  CHECK_OK(uv_timer_init(LOOP, &rounds[round].timer));
  CHECK_OK(uv_timer_start(&rounds[round].timer, on_timer, 0, 0));
  CHECK_OK(uv_queue_work(LOOP, &rounds[round].job, empty_job, after_job));
  CHECK_OK(uv_async_send(&async));
  CHECK_OK(uv_write(&rounds[round].write, STREAM(&ends[0]), &byte, 1, on_written));
  SYS(raise(SIGUSR1));
  SYS(mkdir(round ? "second" : "first", 0755));
  CHECK_OK(uv_idle_init(LOOP, &rounds[round].closing));
  uv_close(HANDLE(&rounds[round].closing), on_closed);
}

static void nest_in_one_kind(void) {
  uv_signal_t signal;
  uv_fs_event_t watcher;
  SYS(chdir(mkdtemp((char[]){"XXXXXX"})));
  pipe_pair(&ends[0], &ends[1], 0);
  CHECK_OK(uv_read_start(STREAM(&ends[1]), alloc_static, on_read));
  CHECK_OK(uv_async_init(LOOP, &async, on_async));
  CHECK_OK(uv_signal_init(LOOP, &signal));
  CHECK_OK(uv_signal_start(&signal, on_signal, SIGUSR1));
  CHECK_OK(uv_fs_event_init(LOOP, &watcher));
  CHECK_OK(uv_fs_event_start(&watcher, on_change, ".", 0));
  start_one_of_each(0);
  RUN_UNTIL(has_heard(2));
  finish_loop(LOOP);
  for (int kind = 0; kind < KINDS; kind++)
    CHECK_EQ(heard[kind], 2);
}

IMPROVEMENT(a_nested_run_hears_each_event_once) {
  for (nesting_kind = 0; nesting_kind < KINDS; nesting_kind++)
    in_child(nest_in_one_kind);
}

/* ---- Handles that are closing ---- */

static void close_twice(uv_handle_t* handle, void* unused) {
  uv_close(handle, note_close);
  uv_close(handle, on_closed);
}

static void on_idle(uv_idle_t* idle) {}
static void on_ready(uv_poll_t* poll, int status, int events) {}
static void on_stat(uv_fs_poll_t* poll, int status, const uv_stat_t* old, const uv_stat_t* now) {}
static void on_datagram(uv_udp_t* udp, ssize_t count, const uv_buf_t* buffer,
                        const struct sockaddr* from, unsigned flags) {}

IMPROVEMENT(a_closing_handle_closes_once_and_cannot_be_started) {
  uv_timer_t timer;
  uv_idle_t idle;
  uv_poll_t poll;
  uv_signal_t signal;
  uv_fs_event_t watcher;
  uv_fs_poll_t poller;
  uv_tcp_t tcp;
  uv_pipe_t named;
  uv_udp_t udp;
  union uv_any_req request;
  uv_buf_t byte = text_buffer("x");
  struct sockaddr_in address = loopback(0);
  int polled[2];
  SYS(pipe(polled));
  int descriptors = count_descriptors();
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_idle_init(LOOP, &idle));
  CHECK_OK(uv_poll_init(LOOP, &poll, polled[1]));
  CHECK_OK(uv_signal_init(LOOP, &signal));
  CHECK_OK(uv_fs_event_init(LOOP, &watcher));
  CHECK_OK(uv_fs_poll_init(LOOP, &poller));
  CHECK_OK(uv_tcp_init(LOOP, &tcp));
  CHECK_OK(uv_pipe_init(LOOP, &named, 0));
  CHECK_OK(uv_udp_init(LOOP, &udp));
  uv_walk(LOOP, close_twice, NULL);

  CHECK_EQ(uv_timer_start(&timer, on_timer, 0, 0), UV_EINVAL);
  CHECK_EQ(uv_idle_start(&idle, on_idle), UV_EINVAL);
  CHECK_EQ(uv_poll_start(&poll, UV_WRITABLE, on_ready), UV_EINVAL);
  CHECK_EQ(uv_signal_start(&signal, on_signal, SIGUSR1), UV_EINVAL);
  CHECK_EQ(uv_fs_event_start(&watcher, on_change, ".", 0), UV_EINVAL);
  CHECK_EQ(uv_fs_poll_start(&poller, on_stat, ".", 1), UV_EINVAL);
  CHECK_EQ(uv_tcp_bind(&tcp, ADDRESS(&address), 0), UV_EINVAL);
  CHECK_EQ(uv_tcp_connect(&request.connect, &tcp, ADDRESS(&address), note_connect), UV_EINVAL);
  CHECK_EQ(uv_listen(STREAM(&tcp), 1, note_connection), UV_EINVAL);
  CHECK_EQ(uv_read_start(STREAM(&tcp), alloc_static, note_read), UV_EINVAL);
  CHECK_EQ(uv_write(&request.write, STREAM(&tcp), &byte, 1, note_write), UV_EBADF);
  CHECK_EQ(uv_shutdown(&request.shutdown, STREAM(&tcp), note_shutdown), UV_ENOTCONN);
  CHECK_EQ(uv_pipe_bind(&named, "socket"), UV_EINVAL);
  CHECK_EQ(uv_pipe_open(&named, polled[0]), UV_EINVAL);
  CHECK_EQ(uv_udp_recv_start(&udp, alloc_static, on_datagram), UV_EINVAL);
  CHECK_EQ(uv_udp_send(&request.udp_send, &udp, &byte, 1, ADDRESS(&address), NULL), UV_EINVAL);

  finish_loop(LOOP);
  CHECK_NOTES("close close close close close close close close close");
  CHECK_EQ(heard[CLOSE], 0);
  CHECK_EQ(count_descriptors(), descriptors);
}

static void try_once_more(uv_connect_t* request, int status) {
  note_connect(request, status);
  uv_pipe_connect(request, (uv_pipe_t*)request->handle, "missing", note_connect);
}

/* `uv_pipe_connect` cannot refuse, so even this one is owed its callback. */
IMPROVEMENT(a_connection_retried_from_its_cancellation_is_called_back) {
  uv_pipe_t named;
  uv_connect_t request;
  CHECK_OK(uv_pipe_init(LOOP, &named, 0));
  uv_pipe_connect(&request, &named, "missing", try_once_more);
  uv_close(HANDLE(&named), note_close);
  CHECK_OK(uv_run(LOOP, UV_RUN_NOWAIT));
  CHECK_NOTES("connect:ECANCELED connect:ECANCELED close");
  finish_loop(LOOP);
}
