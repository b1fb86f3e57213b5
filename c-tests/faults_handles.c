/* Fault injection for the handles that are not sockets or streams. */

#include "faults.h"

static void on_timer(uv_timer_t* timer) {
  static int rings;
  if (++rings == 2)
    finish();
}

static void on_check(uv_check_t* check) {
  static uv_timer_t timer;
  TRY(uv_check_stop(check));
  TRY(uv_timer_init(&scene, &timer));
  TRY(uv_timer_start(&timer, on_timer, 0, 1));
}

static void on_prepare(uv_prepare_t* prepare) {
  static uv_check_t check;
  TRY(uv_prepare_stop(prepare));
  TRY(uv_check_init(&scene, &check));
  TRY(uv_check_start(&check, on_check));
}

static void on_idle(uv_idle_t* idle) {
  static uv_prepare_t prepare;
  static int turns;
  if (turns++ > 0) {
    TRY(uv_idle_stop(idle));
    return;
  }
  TRY(uv_prepare_init(&scene, &prepare));
  TRY(uv_prepare_start(&prepare, on_prepare));
}

static void run_each_phase(void) {
  static uv_idle_t idle;
  TRY(uv_idle_init(&scene, &idle));
  TRY(uv_idle_start(&idle, on_idle));
}

IMPROVEMENT(timers_and_phases) {
  survive_faults(run_each_phase);
}

static uv_async_t asyncs[9];
static uv_thread_t sender;

static void send_all(void* unused) {
  for (int i = 0; i < COUNT(asyncs); i++)
    CHECK_OK(uv_async_send(&asyncs[i]));
}

static void on_async(uv_async_t* async) {
  static int heard;
  if (++heard == COUNT(asyncs)) {
    CHECK_OK(uv_thread_join(&sender));
    finish();
  }
}

static void send_from_a_thread(void) {
  for (int i = 0; i < COUNT(asyncs); i++)
    TRY(uv_async_init(&scene, &asyncs[i], on_async));
  TRY(uv_thread_create(&sender, send_all, NULL));
}

IMPROVEMENT(async) {
  survive_faults(send_from_a_thread);
}

static void on_ready(uv_poll_t* poll, int status, int events) {
  TRY(status);
  if (events == UV_READABLE) {
    finish();
    return;
  }
  CHECK_EQ(events, UV_WRITABLE);
  SYS(write(*(int*)poll->data, "x", 1));
  TRY(uv_poll_start(poll, UV_READABLE, on_ready));
}

static int polled[2];

static void poll_both_ways(void) {
  static uv_poll_t poll = {.data = &polled[1]};
  /* Each run needs an empty socket. */
  recv(polled[0], (char[1]){0}, 1, MSG_DONTWAIT);
  TRY(uv_poll_init(&scene, &poll, polled[0]));
  TRY(uv_poll_start(&poll, UV_WRITABLE, on_ready));
}

IMPROVEMENT(poll) {
  SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, polled));
  survive_faults(poll_both_ways);
}

static void on_signal(uv_signal_t* handle, int number) {
  static int heard;
  if (++heard == 2)
    finish();
}

static void catch_signals(void) {
  static uv_signal_t lasting;
  static uv_signal_t once;
  TRY(uv_signal_init(&scene, &lasting));
  TRY(uv_signal_init(&scene, &once));
  TRY(uv_signal_start(&lasting, on_signal, SIGUSR1));
  TRY(uv_signal_start_oneshot(&once, on_signal, SIGUSR2));
  TRY(uv_kill(getpid(), SIGUSR1));
  TRY(uv_kill(getpid(), SIGUSR2));
}

IMPROVEMENT(signal) {
  survive_faults(catch_signals);
}

static void end_of_child_or_output(void) {
  static int ends;
  if (++ends == 2) {
    CHECK_NOTES("x");
    finish();
  }
}

static void on_child_exit(uv_process_t* child, int64_t status, int signal) {
  TRY(0);
  CHECK_EQ(status, 0);
  CHECK_EQ(signal, 0);
  end_of_child_or_output();
}

static void on_output(uv_stream_t* output, ssize_t count, const uv_buf_t* buffer) {
  if (count == UV_EOF) {
    end_of_child_or_output();
    return;
  }
  TRY(count);
  note_read(output, count, buffer);
}

static void spawn_with(unsigned flags) {
  static uv_process_t child;
  static uv_pipe_t output;
  uv_stdio_container_t stdio[] = {
      {.flags = UV_IGNORE},
      {.flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE, .data.stream = STREAM(&output)},
      {.flags = UV_IGNORE},
      {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
  };
  uv_process_options_t options = {
      .exit_cb = on_child_exit,
      .file = "printf",
      .args = (char*[]){"printf", "x", NULL},
      .env = (char*[]){"PATH=/usr/bin", NULL},
      .cwd = "/",
      .flags = flags,
      .stdio = stdio,
      .stdio_count = COUNT(stdio),
      .gid = getgid(),
  };
  TRY(uv_pipe_init(&scene, &output, 0));
  TRY(uv_spawn(&scene, &child, &options));
  TRY(uv_read_start(STREAM(&output), alloc_static, on_output));
}

static void spawn_in_shared_memory(void) {
  spawn_with(0);
}

static void spawn_by_forking(void) {
  spawn_with(UV_PROCESS_SETGID);
}

IMPROVEMENT(process) {
  survive_faults(spawn_in_shared_memory);
}

IMPROVEMENT(forked_process) {
  survive_faults(spawn_by_forking);
}

/* `mknod` needs no descriptor, of which there may be none left. */
static void make_file(const char* path) {
  SYS(mknod(path, S_IFREG | 0644, 0));
}

static void on_change(uv_fs_event_t* watcher, const char* name, int events, int status) {
  static bool has_moved;
  TRY(status);
  /* This says that anything may have changed. The names must still follow. */
  if (!name)
    return;
  if (strcmp(name, "old/new/file") == 0 && !has_moved) {
    has_moved = true;
    SYS(rename("old/new", "moved"));
    make_file("moved/last");
  } else if (strcmp(name, "moved/last") == 0) {
    finish();
  }
}

static void watch_a_tree(void) {
  static uv_fs_event_t watcher;
  SYS(mkdir("old", 0755));
  TRY(uv_fs_event_init(&scene, &watcher));
  TRY(uv_fs_event_start(&watcher, on_change, ".", UV_FS_EVENT_RECURSIVE));
  SYS(mkdir("old/new", 0755));
  make_file("old/new/file");
}

IMPROVEMENT(fs_event) {
  survive_faults(watch_a_tree);
}

static void on_poll(uv_fs_poll_t* poll, int status, const uv_stat_t* before, const uv_stat_t* now) {
  static bool is_made;
  if (status == UV_ENOENT && !is_made) {
    is_made = true;
    make_file("file");
    return;
  }
  TRY(status);
  CHECK(S_ISREG(now->st_mode));
  finish();
}

static void await_a_file(void) {
  static uv_fs_poll_t poll;
  TRY(uv_fs_poll_init(&scene, &poll));
  TRY(uv_fs_poll_start(&poll, on_poll, "file", 1));
}

IMPROVEMENT(fs_poll) {
  survive_faults(await_a_file);
}
