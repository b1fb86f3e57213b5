/* The rows that compare uvite.h with what a program on stock libuv writes for itself.
 * rows.c has the work. with_uvite.c and by_hand.c each provide these means of doing it. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include "../c/bench.h"

/* malloc, counted as the library's allocations are. */
void* allocate(size_t size);

enum queue { TICK, MICROTASK, IMMEDIATE };
void queue_task(enum queue queue, void (*run)(void*), void* argument);

/* A worker thread, joined to the default loop by queues that hold CAPACITY messages. */
enum side { PARENT, WORKER };
enum { CAPACITY = 1024 };
struct behaviour {
  void (*on_message[2])(void* message);
  /* Called on the worker's thread at the start, and when a full queue has room again. */
  void (*on_room)(void);
};
void start_worker(const struct behaviour* behaviour);
/* Returns false if the queue is full. */
bool send_from(enum side side, void* message);

/* Copies one stream to the other for ever. */
void start_relay(uv_stream_t* source, uv_stream_t* sink);
uint64_t bytes_relayed(void);

#endif
