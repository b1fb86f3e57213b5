/* What uvite adds to libuv.
 * Generated from the Rust source by `make headers`. Do not edit. */

#ifndef UVITE_H
#define UVITE_H

#include "uv.h"

/** The version of uvite that this header belongs to, packed as UV_VERSION_HEX is. */
#define UVITE_VERSION ((0 << 16) | (1 << 8) | 0)
#define UVITE_VERSION_STRING "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uvite_blocked_s uvite_blocked_t;
typedef struct uvite_job_stats_s uvite_job_stats_t;
typedef struct uvite_loop_stats_s uvite_loop_stats_t;
typedef struct uvite_pool_stats_s uvite_pool_stats_t;

/**
 * Called by `uvite_walk_alive` with a handle or a request; the other is NULL.
 */
typedef void (*uvite_alive_cb)(uv_handle_t *handle, uv_req_t *req, void *arg);

/**
 * What a loop has done since monitoring began or was reset. A phase counts once it has ended.
 */
struct uvite_loop_stats_s {
  uint64_t turns;
  uint64_t callbacks;
  /**
   * Time in the six phases together. Utilisation is `busy_ns / (busy_ns + waiting_ns)`.
   */
  uint64_t busy_ns;
  /**
   * Time with nothing to do, which is no part of `poll_ns`.
   */
  uint64_t waiting_ns;
  uint64_t timers_ns;
  uint64_t pending_ns;
  uint64_t idle_prepare_ns;
  uint64_t poll_ns;
  uint64_t check_ns;
  uint64_t close_ns;
};

/**
 * Called on uvite's own thread, once for each time that a loop is blocked.
 */
typedef void (*uvite_blocked_cb)(const uvite_blocked_t *blocked, void *arg);

/**
 * What is blocking a loop. It lasts until the callback returns.
 */
struct uvite_blocked_s {
  /**
   * The loop, only to tell it from others: its own thread is using it.
   */
  uv_loop_t *loop;
  /**
   * How long it has been blocked so far.
   */
  uint64_t blocked_ns;
  /**
   * The type of the handle or request, such as "timer"; or "tick" or "microtask".
   */
  const char *source;
  /**
   * The address of the function that is running.
   */
  const void *address;
  /**
   * That function's name, or failing that its file and offset.
   */
  const char *symbol;
  /**
   * Non-zero if no single call is to blame, but ticks or microtasks that keep queueing more.
   */
  int is_starved;
};

/**
 * The thread pool at one moment.
 */
struct uvite_pool_stats_s {
  /**
   * How many of the program's jobs may run at once.
   */
  uint64_t size;
  /**
   * The threads that exist.
   */
  uint64_t threads;
  /**
   * The jobs that are running.
   */
  uint64_t running;
  /**
   * The jobs that wait for a thread.
   */
  uint64_t queued;
  /**
   * The jobs that have been taken from the queue so far.
   */
  uint64_t started;
};

/**
 * The finished jobs of one kind.
 */
struct uvite_job_stats_s {
  uint64_t count;
  /**
   * Time in the queue.
   */
  uint64_t wait_total_ns;
  uint64_t wait_max_ns;
  /**
   * Time on a thread.
   */
  uint64_t run_total_ns;
  uint64_t run_max_ns;
};

/**
 * Calls `cb` for each handle, and then each request, that keeps the loop from ending: handles that
 * are active and referenced or are closing, and requests that await their callbacks. It needs no
 * monitor. Returns `UV_EINVAL` without a `cb`.
 */
UV_EXTERN int uvite_walk_alive(uv_loop_t *loop, uvite_alive_cb cb, void *arg);

/**
 * Starts measuring a loop, and timing the pool's jobs. Starting twice changes nothing. It takes about
 * 40 KiB and no thread. Call this and the other `uvite_monitor_*` functions on the loop's thread.
 */
UV_EXTERN
int uvite_monitor_start(uv_loop_t *loop);

/**
 * Stops measuring a loop and frees its figures, as `uv_loop_close` also does. What the environment
 * asked for, such as a report, goes on.
 */
UV_EXTERN void uvite_monitor_stop(uv_loop_t *loop);

/**
 * Sets a loop's figures back to zero. Returns `UV_EINVAL` if it is not being monitored.
 */
UV_EXTERN int uvite_monitor_reset(uv_loop_t *loop);

/**
 * Gives a loop's counts and the time in each phase. Returns `UV_EINVAL` if it is not being monitored.
 */
UV_EXTERN
int uvite_monitor_stats(uv_loop_t *loop,
                        uvite_loop_stats_t *stats);

/**
 * Gives a percentile, from 0 to 100, of the loop's delays, to within 1%. Each turn has one delay: the
 * time spent working between two looks for events, which is the longest that an event could have
 * waited. Returns `UV_EINVAL` for any other percentile, or if the loop is not being monitored.
 */
UV_EXTERN
int uvite_monitor_delay(uv_loop_t *loop,
                        double percentile,
                        uint64_t *delay_ns);

/**
 * Has `cb` called when one callback, or one unbroken run of ticks and microtasks, has held the loop
 * for `limit_ms`. It is called while that goes on, from a thread that this starts, so it must not use
 * the loop or any `uvite_monitor_*` function. A NULL `cb` ends the watch, as do `uvite_monitor_stop`
 * and `uv_loop_close`; they wait for a call that is under way. This also does `uvite_monitor_start`.
 * Returns `UV_EINVAL` for a `cb` with a limit of 0.
 */
UV_EXTERN
int uvite_monitor_blocked(uv_loop_t *loop,
                          uint64_t limit_ms,
                          uvite_blocked_cb cb,
                          void *arg);

/**
 * Writes, now and for good, the report and the trace that the environment asked for. That happens by
 * itself on `exit`, `SIGINT`, `SIGTERM` and `SIGHUP`; call this before `_exit`, `exec` or `abort`.
 * It is safe in a signal handler, and does nothing if neither was asked for.
 */
UV_EXTERN
void uvite_monitor_finish(void);

/**
 * Describes the thread pool, which all loops share. Any thread may call it.
 */
UV_EXTERN int uvite_pool_stats(uvite_pool_stats_t *stats);

/**
 * Gives the times of the pool's `UV_FS`, `UV_WORK`, `UV_GETADDRINFO`, `UV_GETNAMEINFO` or `UV_RANDOM`
 * jobs, for all loops, since the process first monitored one. Any thread may call it. Returns
 * `UV_EINVAL` for other types.
 */
UV_EXTERN
int uvite_pool_job_stats(uv_req_type type,
                         uvite_job_stats_t *stats);

/**
 * Sets how many jobs the pool runs at once, from 1 to 1024. Queued jobs start on the new threads at
 * once, and jobs that are running finish. Any thread may call it.
 */
UV_EXTERN int uvite_pool_resize(unsigned int size);

#ifdef __cplusplus
}
#endif

#endif
