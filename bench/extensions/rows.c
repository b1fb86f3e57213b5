/* An operation is a task, a message, a message each way, or 64 KiB relayed. */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "workloads.h"

enum { TASKS_WAITING = 100, RELAY_LOOK_MS = 5 };

static void queue_again(void* queue) {
  count(1);
  queue_task((intptr_t)queue, queue_again, queue);
}

static void tasks(long queue) {
  for (int i = 0; i < TASKS_WAITING; i++)
    queue_task(queue, queue_again, (void*)queue);
  run_default_loop();
}

static long allocations;

static void* counting_realloc(void* memory, size_t size) {
  allocations++;
  return realloc(memory, size);
}

static void* counting_malloc(size_t size) {
  return counting_realloc(NULL, size);
}

static void count_allocations(void* unused) {
  enum { WARM_UP = 1000, COUNTED = 100000 };
  static int done;
  if (++done == WARM_UP)
    allocations = 0;
  if (done == WARM_UP + COUNTED)
    finish_with_amount((double)allocations / COUNTED);
  queue_task(done % 3, count_allocations, unused);
}

void* allocate(size_t size) {
  return counting_malloc(size);
}

static void task_allocations(long unused) {
  (void)unused;
  OK(uv_replace_allocator(counting_malloc, counting_realloc, calloc, free));
  queue_task(TICK, count_allocations, NULL);
  run_default_loop();
}

static void send_until_full(void) {
  static _Alignas(128) uintptr_t next;
  uintptr_t number = next;
  while (send_from(WORKER, (void*)number))
    number++;
  next = number;
}

static void count_in_order(void* message) {
  static _Alignas(128) uintptr_t expected;
  REQUIRE((uintptr_t)message == expected++);
  count(1);
}

static void streaming(long unused) {
  static const struct behaviour behaviour = {{count_in_order, NULL}, send_until_full};
  (void)unused;
  start_worker(&behaviour);
  run_default_loop();
}

static void answer(void* message) {
  REQUIRE(send_from(WORKER, message));
}

static void serve_first(void) {
  answer(NULL);
}

static void count_and_answer(void* message) {
  count_round_trip();
  REQUIRE(send_from(PARENT, message));
}

static void round_trip(long unused) {
  static const struct behaviour behaviour = {{count_and_answer, answer}, serve_first};
  (void)unused;
  start_worker(&behaviour);
  run_default_loop();
}

/* Gives the far end of a new connection to a child process, whose CPU time is not counted. */
static uv_stream_t* connect_to_child(bool child_writes) {
  static char bytes[4 * CHUNK_SIZE];
  int ends[2];
  connected_pair(TCP, ends);
  if (OK(fork()) == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    fcntl(ends[1], F_SETFL, 0);
    while (child_writes ? write(ends[1], bytes, sizeof bytes) > 0
                        : read(ends[1], bytes, sizeof bytes) > 0)
      continue;
    _exit(0);
  }
  OK(close(ends[1]));
  uv_tcp_t* tcp = zeroed(1, sizeof *tcp);
  OK(uv_tcp_init(uv_default_loop(), tcp));
  OK(uv_tcp_open(tcp, ends[0]));
  return (uv_stream_t*)tcp;
}

static void count_chunks(uv_timer_t* timer) {
  static uint64_t counted;
  (void)timer;
  uint64_t chunks = bytes_relayed() / CHUNK_SIZE - counted;
  counted += chunks;
  count(chunks);
}

static void relay(long unused) {
  static uv_timer_t timer;
  (void)unused;
  uv_stream_t* source = connect_to_child(true);
  start_relay(source, connect_to_child(false));
  OK(uv_timer_init(uv_default_loop(), &timer));
  OK(uv_timer_start(&timer, count_chunks, RELAY_LOOK_MS, RELAY_LOOK_MS));
  run_default_loop();
}

ROW("task/tick", tasks, TICK)
ROW("task/microtask", tasks, MICROTASK)
ROW("task/immediate", tasks, IMMEDIATE)
ROW("memory/allocations/task", task_allocations, 0)
ROW("channel/streaming", streaming, 0)
ROW("channel/round-trip", round_trip, 0)
ROW("pump/tcp", relay, 0)
