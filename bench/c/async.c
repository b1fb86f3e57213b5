/* Unless said, an operation is a send and its callback, or one each way between two loops. */
#include <stdatomic.h>
#include <unistd.h>

#include "bench.h"

static uv_async_t* handles;
static long handle_count;

static void send_to_any(uv_async_t* handle) {
  (void)handle;
  count(1);
  OK(uv_async_send(&handles[random_below(handle_count)]));
}

static void open_handles(long size, uv_async_cb callback) {
  handles = zeroed(size, sizeof *handles);
  handle_count = size;
  for (long i = 0; i < size; i++)
    OK(uv_async_init(uv_default_loop(), &handles[i], callback));
}

static void one_thread(long size) {
  open_handles(size, send_to_any);
  OK(uv_async_send(handles));
  run_default_loop();
}

static void answer(uv_async_t* handle) {
  OK(uv_async_send(handle->data));
}

static void count_and_answer(uv_async_t* handle) {
  count_round_trip();
  answer(handle);
}

static void two_loops(long unused) {
  static uv_async_t here;
  uv_async_t* there = zeroed(1, sizeof *there);
  (void)unused;
  OK(uv_async_init(uv_default_loop(), &here, count_and_answer));
  OK(uv_async_init(new_loop(), there, answer));
  here.data = there;
  there->data = &here;
  run_in_thread(there->loop);
  answer(&here);
  run_default_loop();
}

static void count_one(uv_async_t* handle) {
  (void)handle;
  count(1);
}

static void* send_to_all(void* unused) {
  for (;;)
    OK(uv_async_send(&handles[random_below(handle_count)]));
  return unused;
}

/* Another thread keeps most of the handles pending. */
static void many_pending(long size) {
  open_handles(size, count_one);
  start_thread(send_to_all, NULL);
  run_default_loop();
}

static uv_mutex_t queue_lock;
static long queued;
static long item_ns;

static void* produce(void* consumer) {
  for (;;) {
    compute_for(item_ns);
    uv_mutex_lock(&queue_lock);
    queued++;
    uv_mutex_unlock(&queue_lock);
    OK(uv_async_send(consumer));
  }
  return NULL;
}

static void consume(uv_async_t* handle) {
  (void)handle;
  uv_mutex_lock(&queue_lock);
  long items = queued;
  queued = 0;
  uv_mutex_unlock(&queue_lock);
  count(items);
}

/* An operation is an item, which another thread takes this long to make. Many share a callback. */
static void stream(long nanoseconds) {
  uv_async_t* consumer = zeroed(1, sizeof *consumer);
  item_ns = nanoseconds;
  OK(uv_mutex_init(&queue_lock));
  OK(uv_async_init(uv_default_loop(), consumer, consume));
  start_thread(produce, consumer);
  run_default_loop();
}

static void* rest(void* unused) {
  for (;;)
    pause();
  return unused;
}

/* With no consumer to disturb it. Without the fence, a wake-up could be lost. */
static void bare_stream(long unused) {
  enum { BATCH = 1000 };
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  (void)unused;
  /* glibc's locks take a short cut while there is only one thread. */
  start_thread(rest, NULL);
  for (;; count(BATCH)) {
    for (int i = 0; i < BATCH; i++) {
      pthread_mutex_lock(&lock);
      queued++;
      pthread_mutex_unlock(&lock);
      atomic_thread_fence(memory_order_seq_cst);
    }
  }
}

ROW("async/one-thread", one_thread, 1)
ROW("async/among/5000", one_thread, 5000)
ROW("async/two-loops", two_loops, 0)
ROW("producer/0ns", stream, 0)
ROW("floor/producer/0ns", bare_stream, 0)
ROW("producer/100ns", stream, 100)
ROW("producer/2us", stream, 2000)
ROW("sweep/async-flood/100000", many_pending, 100000)
