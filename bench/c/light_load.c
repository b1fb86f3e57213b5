/* One event every so many microseconds, where spinning would waste CPU. What
 * counts is the CPU used per event, and the delay from an event to its callback. */
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "bench.h"

static int metronome;

static void start_metronome(long microseconds) {
  struct timespec period = {.tv_nsec = microseconds * 1000};
  metronome = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  OK(timerfd_settime(metronome, 0, &(struct itimerspec){period, period}, NULL));
}

static void wait_for_beat(void) {
  uint64_t beats;
  OK(read(metronome, &beats, sizeof beats));
}

struct timed_job {
  uv_work_t request;
  uint64_t queued_ns;
};

static void work(uv_work_t* request) {
  (void)request;
}

static void after_work(uv_work_t* request, int status) {
  OK(status);
  count_since(((struct timed_job*)request)->queued_ns);
  free(request);
}

static void queue_job(uv_poll_t* watcher, int status, int events) {
  REQUIRE(status == 0 && events == UV_READABLE);
  wait_for_beat();
  struct timed_job* job = zeroed(1, sizeof *job);
  job->queued_ns = now_ns();
  OK(uv_queue_work(watcher->loop, &job->request, work, after_work));
}

static void pool_events(long microseconds) {
  uv_poll_t watcher;
  start_metronome(microseconds);
  OK(uv_poll_init(uv_default_loop(), &watcher, metronome));
  OK(uv_poll_start(&watcher, UV_READABLE, queue_job));
  run_default_loop();
}

static _Atomic uint64_t sent_ns;

static void* send_on_each_beat(void* async) {
  for (;;) {
    wait_for_beat();
    sent_ns = now_ns();
    OK(uv_async_send(async));
  }
  return NULL;
}

static void on_async(uv_async_t* async) {
  (void)async;
  count_since(sent_ns);
}

static void async_events(long microseconds) {
  uv_async_t async;
  OK(uv_async_init(uv_default_loop(), &async, on_async));
  start_metronome(microseconds);
  start_thread(send_on_each_beat, &async);
  run_default_loop();
}

static void* write_on_each_beat(void* fd) {
  for (;;) {
    wait_for_beat();
    uint64_t now = now_ns();
    REQUIRE(write(*(int*)fd, &now, sizeof now) == sizeof now);
  }
  return NULL;
}

static void on_times(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  uint64_t written_ns;
  (void)stream;
  REQUIRE(size >= 0 && size % sizeof written_ns == 0);
  for (ssize_t at = 0; at < size; at += sizeof written_ns) {
    memcpy(&written_ns, buffer->base + at, sizeof written_ns);
    count_since(written_ns);
  }
}

static void socket_events(long microseconds) {
  uv_tcp_t tcp;
  int ends[2];
  connected_pair(TCP, ends);
  OK(uv_tcp_init(uv_default_loop(), &tcp));
  OK(uv_tcp_open(&tcp, ends[0]));
  OK(uv_read_start((uv_stream_t*)&tcp, lend_buffer, on_times));
  start_metronome(microseconds);
  start_thread(write_on_each_beat, &ends[1]);
  run_default_loop();
}

ROW("light/pool/0.1ms", pool_events, 100)
ROW("light/pool/1ms", pool_events, 1000)
ROW("light/pool/10ms", pool_events, 10000)
ROW("light/async/0.1ms", async_events, 100)
ROW("light/async/1ms", async_events, 1000)
ROW("light/async/10ms", async_events, 10000)
ROW("light/socket/0.1ms", socket_events, 100)
ROW("light/socket/1ms", socket_events, 1000)
ROW("light/socket/10ms", socket_events, 10000)
