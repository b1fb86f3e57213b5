/* The loop's own descriptors, when the program closes them or has closed its standard streams. */

#include <sys/resource.h>

#include "faults.h"

static void on_change(uv_fs_event_t* watcher, const char* name, int events, int status) {}

static void note_exit(uv_process_t* child, int64_t status, int signal) {
  note("exit:%d", (int)status);
}

static void close_standard_streams(void) {
  for (int descriptor = 0; descriptor <= 2; descriptor++)
    close(descriptor);
}

IMPROVEMENT(none_takes_the_place_of_a_standard_stream) {
  uv_tcp_t server;
  uv_fs_event_t watcher;
  int listener = SYS(socket(AF_INET, SOCK_STREAM, 0));
  struct sockaddr_in any_port = loopback(0);
  SYS(bind(listener, ADDRESS(&any_port), sizeof any_port));
  close_standard_streams();
  CHECK_OK(uv_tcp_init(LOOP, &server));
  CHECK_OK(uv_tcp_open(&server, listener));
  CHECK_OK(uv_listen(STREAM(&server), 1, note_connection));
  CHECK_OK(uv_fs_event_init(LOOP, &watcher));
  CHECK_OK(uv_fs_event_start(&watcher, on_change, ".", 0));
  CHECK(!is_open(0) && !is_open(1) && !is_open(2));
  finish_loop(LOOP);
}

IMPROVEMENT(a_child_can_inherit_standard_streams_that_are_closed) {
  uv_process_t child;
  uv_stdio_container_t stdio[3];
  for (int i = 0; i < COUNT(stdio); i++)
    stdio[i] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = i};
  uv_process_options_t options = {.exit_cb = note_exit,
                                  .file = "sh",
                                  .args = (char*[]){"sh", "-c", "echo && echo >&2", NULL},
                                  .stdio = stdio,
                                  .stdio_count = COUNT(stdio)};
  close_standard_streams();
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("exit:0");
  finish_loop(LOOP);
}

static void close_descriptors_named(const char* part_of_name) {
  int closed = 0;
  for (int descriptor = 3; descriptor < 64; descriptor++) {
    char path[32];
    char name[64] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    if (readlink(path, name, sizeof name - 1) > 0 && strstr(name, part_of_name))
      closed += close(descriptor) == 0;
  }
  CHECK_GT(closed, 0);
}

static void sleep_until_the_loop_does(uv_work_t* work) {
  uv_sleep(30);
}

static void note_job(uv_work_t* work, int status) {
  note("job:%s", status_name(status));
}

static void hear_of_a_job(void) {
  uv_work_t work;
  CHECK_OK(uv_queue_work(LOOP, &work, sleep_until_the_loop_does, note_job));
  RUN_UNTIL(noted("job"));
  CHECK_NOTES("job:ok");
}

/* A loop that watches nothing uses its descriptors only if it may have an embedder. */
static void hear_of_a_job_by_descriptor(void) {
  SYS(uv_backend_fd(LOOP));
  hear_of_a_job();
}

static void goes_on_without(const char* part_of_name) {
  uv_pipe_t ends[2];
  uv_write_t write;
  pipe_pair(&ends[0], &ends[1], 0);
  close_descriptors_named(part_of_name);
  CHECK_OK(uv_read_start(STREAM(&ends[0]), alloc_static, note_read));
  CHECK_OK(write_text(&write, &ends[1], "x"));
  RUN_UNTIL(noted("x") || noted("read:"));
  CHECK_NOTES("write:ok x");
  hear_of_a_job();
  hear_of_a_job();
  CHECK_LT(run_for(30), 20);
  finish_loop(LOOP);
}

IMPROVEMENT(a_loop_goes_on_without_its_epoll_descriptor) {
  goes_on_without("eventpoll");
}

IMPROVEMENT(a_loop_goes_on_without_its_wake_up_descriptor) {
  goes_on_without("eventfd");
}

IMPROVEMENT(a_loop_goes_on_without_either) {
  goes_on_without("anon_inode");
}

IMPROVEMENT(a_stream_does_not_take_over_the_descriptors_that_replace_them) {
  int ends[2];
  uv_pipe_t stream;
  SYS(pipe(ends));
  CHECK_OK(uv_pipe_init(LOOP, &stream, 0));
  CHECK_OK(uv_pipe_open(&stream, ends[0]));
  CHECK_OK(uv_read_start(STREAM(&stream), alloc_static, note_read));
  run_turns(1);
  close(ends[0]);
  close_descriptors_named("anon_inode");
  RUN_UNTIL(noted("read"));
  CHECK_NOTES("read:EBADF");
  uv_close(HANDLE(&stream), NULL);
  hear_of_a_job_by_descriptor();
  finish_loop(LOOP);
}

static void never_ready(uv_poll_t* poll, int status, int events) {
  FAIL("a stopped handle was called");
}

/* The copy keeps the registration alive, and getting rid of it takes a new epoll descriptor. */
IMPROVEMENT(a_stale_registration_does_not_spin_a_loop_that_has_no_descriptors_left) {
  int ends[2];
  uv_poll_t poll;
  struct rlimit limit;
  struct rusage before;
  struct rusage after;
  SYS(pipe(ends));
  SYS(dup(ends[0]));
  CHECK_OK(uv_poll_init(LOOP, &poll, ends[0]));
  CHECK_OK(uv_poll_start(&poll, UV_READABLE, never_ready));
  run_turns(1);
  close(ends[0]);
  CHECK_OK(uv_poll_stop(&poll));
  SYS(write(ends[1], "x", 1));
  SYS(getrlimit(RLIMIT_NOFILE, &limit));
  SYS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max}));
  SYS(getrusage(RUSAGE_THREAD, &before));
  run_for(100);
  SYS(getrusage(RUSAGE_THREAD, &after));
  SYS(setrlimit(RLIMIT_NOFILE, &limit));
  CHECK_GT(after.ru_nvcsw, before.ru_nvcsw);
  finish_loop(LOOP);
}

static void close_the_loop(void) {
  CHECK_OK(uv_loop_close(LOOP));
}

/* Closing a loop waits for whoever is still waking it, but a child has no such thread. */
IMPROVEMENT(a_child_can_close_a_loop_that_was_being_woken_as_it_forked) {
  int ring = call_named("write", true);
  plan_fault(ring, SLOW_TO_RETURN, 0, FROM_THEN_ON);
  intercept(ring);
  while (!fault_has_struck())
    hear_of_a_job_by_descriptor();
  in_child(close_the_loop);
  finish_loop(LOOP);
}
