/* The means of workloads.h, from uvite.h. */
#include <uvite.h>

#include "workloads.h"

void queue_task(enum queue queue, void (*run)(void*), void* argument) {
  static uv_loop_t* loop;
  if (loop == NULL)
    loop = uv_default_loop();
  if (queue == TICK)
    OK(uvite_next_tick(loop, run, argument));
  else if (queue == MICROTASK)
    OK(uvite_queue_microtask(loop, run, argument));
  else
    OK(uvite_set_immediate(loop, run, argument));
}

/* On cache lines of their own, as by_hand.c's queues are. */
static struct {
  _Alignas(128) const struct behaviour* behaviour;
  uvite_channel_t* ends[2];
} shared;

static void on_message(uvite_channel_t* channel, int status, void* message) {
  OK(status);
  shared.behaviour->on_message[(intptr_t)channel->data](message);
}

static void on_drain(uvite_channel_t* channel, int status) {
  (void)channel;
  OK(status);
  shared.behaviour->on_room();
}

static void open_end(uvite_channel_t* channel, void* side) {
  shared.ends[(intptr_t)side] = channel;
  channel->data = side;
  OK(uvite_channel_read_start(channel, on_message));
  uvite_channel_set_drain_cb(channel, on_drain);
  if ((intptr_t)side == WORKER)
    on_drain(channel, 0);
}

void start_worker(const struct behaviour* behaviour) {
  uvite_worker_t* worker = zeroed(1, sizeof *worker);
  uvite_worker_options_t options = {
      .start_cb = open_end, .arg = (void*)WORKER, .capacity = CAPACITY};
  shared.behaviour = behaviour;
  OK(uvite_worker_start(uv_default_loop(), worker, &options));
  open_end((uvite_channel_t*)worker, (void*)PARENT);
}

bool send_from(enum side side, void* message) {
  int status = uvite_channel_send(shared.ends[side], message);
  REQUIRE(status == 0 || status == UV_EAGAIN);
  return status == 0;
}

static uvite_pump_t pump;

static void on_pump_end(uvite_pump_t* request, int status) {
  (void)request;
  fail("pumping", status);
}

void start_relay(uv_stream_t* source, uv_stream_t* sink) {
  OK(uvite_pump_start(&pump, source, sink, 0, on_pump_end));
}

uint64_t bytes_relayed(void) {
  return pump.bytes;
}
