/* Files, children, signals and timers beside the traffic. Each chore rests, and then starts again.
 */

#include "soak.h"

typedef struct {
  const char* name;
  uv_timer_cb begin;
  unsigned longest_rest_ms;
  uv_timer_t rest;
  uint64_t due;
  uint64_t rounds;
} chore_t;

enum { FILES, CHILDREN, SIGNALS, TIMERS };
static chore_t chores[TIMERS + 1];

static void wake(uv_timer_t* timer) {
  chore_t* chore = timer->data;
  CHECK_GE(uv_now(LOOP), chore->due);
  if (!is_ending)
    chore->begin(timer);
}

static void rest(chore_t* chore) {
  unsigned milliseconds = random_below(chore->longest_rest_ms);
  chore->due = uv_now(LOOP) + milliseconds;
  CHECK_OK(uv_timer_start(&chore->rest, wake, milliseconds, 0));
}

static void end_round(int chore) {
  chores[chore].rounds++;
  rest(&chores[chore]);
}

/* ---- A file is made, unlinked, written, read back and closed. ---- */

static uv_fs_t fs;
static char written[20000];
static char found[sizeof written + 1];

static void on_file_step(uv_fs_t* request) {
  static char path[PATH_MAX];
  static int file;
  uv_fs_type step = request->fs_type;
  ssize_t result = request->result;
  CHECK_GE(result, 0);
  if (step == UV_FS_MKSTEMP)
    strcpy(path, request->path);
  uv_fs_req_cleanup(request);
  switch (step) {
    case UV_FS_MKSTEMP:
      file = result;
      CHECK_OK(uv_fs_unlink(LOOP, &fs, path, on_file_step));
      break;
    case UV_FS_UNLINK:
      CHECK_OK(
          uv_fs_write(LOOP, &fs, file, &(uv_buf_t){written, sizeof written}, 1, 0, on_file_step));
      break;
    case UV_FS_WRITE:
      CHECK_OK(uv_fs_read(LOOP, &fs, file, &(uv_buf_t){found, sizeof found}, 1, 0, on_file_step));
      break;
    case UV_FS_READ:
      CHECK_EQ(result, sizeof written);
      CHECK_OK(memcmp(found, written, sizeof written));
      CHECK_OK(uv_fs_close(LOOP, &fs, file, on_file_step));
      break;
    default:
      end_round(FILES);
  }
}

static void use_a_file(uv_timer_t* timer) {
  memset(written, random_below(256), sizeof written);
  CHECK_OK(uv_fs_mkstemp(LOOP, &fs, P_tmpdir "/uvite-soak-XXXXXX", on_file_step));
}

/* ---- A child prints a number, and exits with it. ---- */

static char number[16];
static int handles_of_child;

static void on_child_handle_closed(uv_handle_t* handle) {
  if (--handles_of_child == 0) {
    CHECK_NOTES(number);
    end_round(CHILDREN);
  }
}

static void on_child_exit(uv_process_t* child, int64_t status, int signal) {
  CHECK_EQ(status, atoi(number));
  uv_close(HANDLE(child), on_child_handle_closed);
}

static void on_child_output(uv_stream_t* output, ssize_t count, const uv_buf_t* buffer) {
  if (count == UV_EOF)
    uv_close(HANDLE(output), on_child_handle_closed);
  else
    note_read(output, count, buffer);
}

static void run_a_child(uv_timer_t* timer) {
  static uv_process_t child;
  static uv_pipe_t output;
  snprintf(number, sizeof number, "%u", random_below(100));
  uv_stdio_container_t stdio[] = {
      {.flags = UV_IGNORE},
      {.flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE, .data.stream = STREAM(&output)},
  };
  uv_process_options_t options = {
      .exit_cb = on_child_exit,
      .file = "sh",
      .args = (char*[]){"sh", "-c", "printf $0; exit $0", number, NULL},
      .stdio = stdio,
      .stdio_count = COUNT(stdio),
  };
  handles_of_child = 2;
  CHECK_OK(uv_pipe_init(LOOP, &output, 0));
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  CHECK_OK(uv_read_start(STREAM(&output), alloc_static, on_child_output));
}

/* ---- A burst of signals, of a kind that the kernel does not merge. ---- */

static int signals_unheard;

static void on_signal(uv_signal_t* handle, int number) {
  CHECK_GT(signals_unheard, 0);
  if (--signals_unheard == 0) {
    uv_unref(HANDLE(handle));
    end_round(SIGNALS);
  }
}

static uv_signal_t listener;

static void send_signals(uv_timer_t* timer) {
  signals_unheard = 1 + random_below(50);
  uv_ref(HANDLE(&listener));
  for (int i = 0; i < signals_unheard; i++)
    CHECK_OK(uv_kill(getpid(), SIGRTMIN));
}

static void tick(uv_timer_t* timer) {
  end_round(TIMERS);
}

void start_chores(void) {
  CHECK_OK(uv_signal_init(LOOP, &listener));
  CHECK_OK(uv_signal_start(&listener, on_signal, SIGRTMIN));
  uv_unref(HANDLE(&listener));
  chores[FILES] = (chore_t){.name = "files", .begin = use_a_file, .longest_rest_ms = 10};
  chores[CHILDREN] = (chore_t){.name = "children", .begin = run_a_child, .longest_rest_ms = 100};
  chores[SIGNALS] =
      (chore_t){.name = "signal bursts", .begin = send_signals, .longest_rest_ms = 20};
  chores[TIMERS] = (chore_t){.name = "timers", .begin = tick, .longest_rest_ms = 5};
  for (chore_t* chore = chores; chore < chores + COUNT(chores); chore++) {
    CHECK_OK(uv_timer_init(LOOP, &chore->rest));
    chore->rest.data = chore;
    rest(chore);
  }
}

void report_chores(void) {
  for (chore_t* chore = chores; chore < chores + COUNT(chores); chore++) {
    printf("%lu %s\n", chore->rounds, chore->name);
    CHECK_GT(chore->rounds, 0);
  }
}
