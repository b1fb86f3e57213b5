/* Runs a program from suites/task_order.py, and prints its lines' numbers as they run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uvite.h>

enum { MOST_LINES = 1 << 14, ROOT = -1 };

static struct line {
  int parent;
  char kind[16];
  uv_timer_t timer;
} lines[MOST_LINES];
static int line_count;
static int waiting;

static void start(struct line* line);

static void next_round(void) {
  static int next;
  while (next < line_count && lines[next].parent != ROOT)
    next++;
  if (next < line_count)
    start(&lines[next++]);
}

static void run(void* line) {
  int number = (int)((struct line*)line - lines);
  printf("%d\n", number);
  for (int i = number; i < line_count; i++)
    if (lines[i].parent == number)
      start(&lines[i]);
  if (--waiting == 0)
    next_round();
}

static void on_timer(uv_timer_t* timer) {
  run(timer->data);
}

static void on_file(uv_fs_t* request) {
  uv_fs_req_cleanup(request);
  run(request->data);
}

static void start(struct line* line) {
  static uv_fs_t request;
  uv_loop_t* loop = uv_default_loop();
  waiting++;
  if (strcmp(line->kind, "main") == 0) {
    run(line);
  } else if (strcmp(line->kind, "tick") == 0) {
    uvite_next_tick(loop, run, line);
  } else if (strcmp(line->kind, "microtask") == 0) {
    uvite_queue_microtask(loop, run, line);
  } else if (strcmp(line->kind, "immediate") == 0) {
    uvite_set_immediate(loop, run, line);
  } else if (strcmp(line->kind, "file") == 0) {
    request.data = line;
    uv_fs_stat(loop, &request, ".", on_file);
  } else {
    line->timer.data = line;
    uv_timer_init(loop, &line->timer);
    uv_timer_start(&line->timer, on_timer, 0, 0);
  }
}

int main(int argc, char** argv) {
  if (argc != 2 || !freopen(argv[1], "r", stdin))
    return EXIT_FAILURE;
  while (line_count < MOST_LINES &&
         scanf("%d %15s", &lines[line_count].parent, lines[line_count].kind) == 2)
    line_count++;
  next_round();
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
