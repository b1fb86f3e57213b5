/* Fault injection for uvite.h. */

#include <uvite.h>

#include "faults.h"

static void on_task(void* token) {
  ANSWER(token, 0);
}

static void on_due(uvite_hrtimer_t* timer) {
  static int rings;
  if (++rings == 3)
    finish();
}

static void run_tasks_and_timers(void) {
  static char tokens[6][3];
  static uvite_hrtimer_t timers[2];
  TRY(uvite_set_task_budget(&scene, 2));
  for (int i = 0; i < COUNT(tokens); i++) {
    SUBMIT(&tokens[i][0], uvite_next_tick(&scene, on_task, &tokens[i][0]));
    SUBMIT(&tokens[i][1], uvite_queue_microtask(&scene, on_task, &tokens[i][1]));
    SUBMIT(&tokens[i][2], uvite_set_immediate(&scene, on_task, &tokens[i][2]));
  }
  for (int i = 0; i < COUNT(timers); i++) {
    TRY(uvite_hrtimer_init(&scene, &timers[i]));
    TRY(uvite_hrtimer_start(&timers[i], on_due, 200000, i * 100000));
  }
}

TEST(tasks_and_precise_timers) {
  survive_faults(run_tasks_and_timers);
}

/* The writer's bytes reach the source, and are pumped from there to the sink and its reader. */
static uv_pipe_t writer;
static uv_pipe_t source;
static uv_pipe_t sink;
static uv_pipe_t reader;
static char load[300000];

static void on_pumped(uvite_pump_t* pump, int status) {
  ANSWER(pump, status);
  CHECK_EQ(pump->bytes, sizeof load);
}

static void on_load(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  static size_t received;
  if (count == UV_EOF) {
    TRY(0);
    CHECK_EQ(received, sizeof load);
    finish();
  }
  TRY(count);
  CHECK_OK(memcmp(buffer->base, load + received, count));
  received += count;
}

static void on_written(uv_write_t* request, int status) {
  ANSWER(request, status);
}

static void on_shut_down(uv_shutdown_t* request, int status) {
  ANSWER(request, status);
}

static void on_drained(uv_stream_t* stream, int status) {
  static uv_shutdown_t shutdown;
  ANSWER(stream, status);
  SUBMIT(&shutdown, uv_shutdown(&shutdown, stream, on_shut_down));
}

static void pump_a_load(void) {
  static uvite_pump_t pump;
  static uv_write_t write;
  uv_buf_t buffer = uv_buf_init(load, sizeof load);
  int send_buffer = 32768;
  open_pair(&writer, &source, 0);
  open_pair(&sink, &reader, 0);
  TRY(uv_send_buffer_size(HANDLE(&writer), &send_buffer));
  TRY(uvite_stream_set_water_marks(STREAM(&writer), 2, 1, on_drained));
  SUBMIT(&write, uv_write(&write, STREAM(&writer), &buffer, 1, on_written));
  CHECK(uvite_stream_is_full(STREAM(&writer)));
  expect_callback(&writer, 0);
  SUBMIT(&pump, uvite_pump_start(&pump, STREAM(&source), STREAM(&sink), 0, on_pumped));
  TRY(uv_read_start(STREAM(&reader), alloc_static, on_load));
}

TEST(pump_and_water_marks) {
  for (size_t i = 0; i < sizeof load; i++)
    load[i] = i % 251;
  survive_faults(pump_a_load);
}

static void echo(uvite_channel_t* channel, int status, void* message) {
  /* The parent may have given up and closed its end. */
  if (status == 0)
    CHECK_NE(uvite_channel_send(channel, message), UV_EAGAIN);
}

static void start_echoing(uvite_channel_t* channel, void* unused) {
  CHECK_OK(uvite_channel_read_start(channel, echo));
}

static void on_echo(uvite_channel_t* channel, int status, void* message) {
  if (status == 0)
    note("%s", (char*)message);
}

static void on_worker_exit(uvite_worker_t* worker, int status) {
  ANSWER(worker, status);
  CHECK_NOTES("plain stream");
  finish();
}

static void talk_to_a_worker(void) {
  static uvite_worker_t worker;
  uvite_channel_t* channel = (uvite_channel_t*)&worker;
  uvite_worker_options_t options = {.start_cb = start_echoing, .exit_cb = on_worker_exit};
  open_pair(&writer, &reader, 0);
  TRY(0);
  SUBMIT(&worker, uvite_worker_start(&scene, &worker, &options));
  TRY(uvite_channel_read_start(channel, on_echo));
  TRY(uvite_channel_send(channel, "plain"));
  TRY(uvite_channel_send_stream(channel, "stream", STREAM(&reader)));
  TRY(uvite_worker_stop(&worker));
}

TEST(worker) {
  survive_faults(talk_to_a_worker);
}

static void on_blocked(const uvite_blocked_t* blocked, void* unused) {
  CHECK_PTR(blocked->loop, &scene);
}

static void after_job(uv_work_t* job, int status) {
  uvite_loop_stats_t stats;
  uint64_t delay;
  ANSWER(job, status);
  /* Long enough for the watchdog to look this function's name up. */
  uv_sleep(3);
  TRY(uvite_monitor_stats(&scene, &stats));
  CHECK_GT(stats.turns, 0);
  TRY(uvite_monitor_delay(&scene, 50, &delay));
  finish();
}

static void monitor_a_job(void) {
  static uv_work_t job;
  TRY(uvite_monitor_start(&scene));
  TRY(uvite_monitor_blocked(&scene, 1, on_blocked, NULL));
  TRY(uvite_pool_resize(2));
  SUBMIT(&job, uv_queue_work(&scene, &job, empty_job, after_job));
}

TEST(monitor) {
  survive_faults(monitor_a_job);
}
