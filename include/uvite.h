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
typedef struct uvite_channel_s uvite_channel_t;
typedef struct uvite_hrtimer_s uvite_hrtimer_t;
typedef struct uvite_job_stats_s uvite_job_stats_t;
typedef struct uvite_loop_stats_s uvite_loop_stats_t;
typedef struct uvite_pool_stats_s uvite_pool_stats_t;
typedef struct uvite_pump_s uvite_pump_t;
typedef struct uvite_worker_options_s uvite_worker_options_t;
typedef struct uvite_worker_s uvite_worker_t;

/**
 * Flags for `uvite_pump_start`.
 */
typedef enum {
  /**
   * Leave the sink writable at the end of the source.
   */
  UVITE_PUMP_KEEP_OPEN = 1,
} uvite_pump_flags;

/**
 * A timer that counts nanoseconds and never fires early. It is a handle of type `UV_HANDLE`.
 */
struct uvite_hrtimer_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  void *hrtimer_private[12];
};

/**
 * Called when a precise timer is due.
 */
typedef void (*uvite_hrtimer_cb)(uvite_hrtimer_t *handle);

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
 * Called once, when a pump has ended: with 0 if all of the source was passed on, with the error of
 * either stream, or with `UV_ECANCELED` if the pump was stopped or either stream was closed.
 */
typedef void (*uvite_pump_cb)(uvite_pump_t *req, int status);

/**
 * A request, of type `UV_REQ`, to copy one stream to another.
 */
struct uvite_pump_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_stream_t *source;
  uv_stream_t *sink;
  /**
   * In the callback, the stream that the error came from, or NULL.
   */
  uv_stream_t *failed;
  /**
   * How many bytes the sink has taken so far.
   */
  uint64_t bytes;
  void *pump_private[20];
};

/**
 * A tick, a microtask or an immediate.
 */
typedef void (*uvite_task_cb)(void *arg);

/**
 * Called once each time that a stream has been full: with 0 when its queue is down to the low mark,
 * with the error if a write fails first, or with `UV_ECANCELED` if the stream is closed first.
 */
typedef void (*uvite_stream_drain_cb)(uv_stream_t *stream, int status);

/**
 * Runs first on a worker's thread, to give `channel->loop` something to do. The library owns the
 * channel and the loop, and runs the loop when this returns.
 */
typedef void (*uvite_worker_start_cb)(uvite_channel_t *channel, void *arg);

/**
 * Called once, when a worker's thread is gone: with 0, with `UV_ECANCELED` if the handle was closed
 * first, or with `UV_ESRCH` in a forked child, which has no such thread.
 */
typedef void (*uvite_worker_exit_cb)(uvite_worker_t *worker, int status);

/**
 * Gives back a message that was sent and will never be read. Those to the worker come just before
 * the exit callback, and those from it just before the close callback.
 */
typedef void (*uvite_undelivered_cb)(uvite_worker_t *worker, void *message, int from_worker);

/**
 * How to start a worker. Fill it with zeros first: only `start_cb` is required.
 */
struct uvite_worker_options_s {
  uvite_worker_start_cb start_cb;
  /**
   * Passed to `start_cb`.
   */
  void *arg;
  /**
   * Runs on the parent's loop.
   */
  uvite_worker_exit_cb exit_cb;
  /**
   * Runs on the parent's loop.
   */
  uvite_undelivered_cb undelivered_cb;
  /**
   * How many messages can wait in each direction: up to 1,048,576, or 0 for 1,024.
   */
  size_t capacity;
  /**
   * As in `uv_thread_options_t`.
   */
  size_t stack_size;
  void *reserved[4];
};

/**
 * The parent's handle to a worker. Cast it to `uvite_channel_t*` to send and read.
 */
struct uvite_worker_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  void *channel_private[20];
  void *worker_private[16];
};

/**
 * One end of the channel between a worker and its parent, for use on its own loop's thread only.
 * It is a handle of type `UV_HANDLE`, and is active while reading or waiting to drain.
 */
struct uvite_channel_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  void *channel_private[20];
};

/**
 * Receives a message, with a `status` of 0; it now belongs to the receiver. Otherwise `message` is
 * NULL and reading has stopped: `UV_EOF` follows the other end's last message, and `UV_ECANCELED`
 * tells a worker that its parent has closed it.
 */
typedef void (*uvite_message_cb)(uvite_channel_t *channel, int status, void *message);

/**
 * Called once after sends were refused with `UV_EAGAIN`: with 0 when the queue is half empty, with
 * `UV_EPIPE` if nothing more can be sent, or with `UV_ECANCELED` if this end is closed first.
 */
typedef void (*uvite_channel_drain_cb)(uvite_channel_t *channel, int status);

/**
 * Initialises a precise timer; close it with `uv_close`. The first one in a loop takes a descriptor
 * and some memory, and fails if there are none.
 */
UV_EXTERN int uvite_hrtimer_init(uv_loop_t *loop, uvite_hrtimer_t *handle);

/**
 * Starts or restarts a precise timer: `cb` runs, in the poll phase, once `timeout_ns` have passed
 * since this call by `uv_hrtime`. Unless `repeat_ns` is 0, it runs again at each multiple of that
 * after the first deadline, skipping those that it has missed. Returns `UV_EINVAL` without a `cb`
 * or if the handle is closing, or `UV_ENOMEM`.
 */
UV_EXTERN
int uvite_hrtimer_start(uvite_hrtimer_t *handle,
                        uvite_hrtimer_cb cb,
                        uint64_t timeout_ns,
                        uint64_t repeat_ns);

/**
 * Stops a precise timer, even one that is already due. It cannot fail.
 */
UV_EXTERN int uvite_hrtimer_stop(uvite_hrtimer_t *handle);

/**
 * Returns the nanoseconds until the timer is due, or 0 if it is due or stopped.
 */
UV_EXTERN uint64_t uvite_hrtimer_get_due_in(const uvite_hrtimer_t *handle);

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
UV_EXTERN int uvite_monitor_start(uv_loop_t *loop);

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
UV_EXTERN int uvite_monitor_stats(uv_loop_t *loop, uvite_loop_stats_t *stats);

/**
 * Gives a percentile, from 0 to 100, of the loop's delays, to within 1%. Each turn has one delay: the
 * time spent working between two looks for events, which is the longest that an event could have
 * waited. Returns `UV_EINVAL` for any other percentile, or if the loop is not being monitored.
 */
UV_EXTERN int uvite_monitor_delay(uv_loop_t *loop, double percentile, uint64_t *delay_ns);

/**
 * Has `cb` called when one callback, or one unbroken run of ticks and microtasks, has held the loop
 * for `limit_ms`. It is called while that goes on, from a thread that this starts, so it must not use
 * the loop or any `uvite_monitor_*` function. A NULL `cb` ends the watch, as do `uvite_monitor_stop`
 * and `uv_loop_close`; they wait for a call that is under way. This also does `uvite_monitor_start`.
 * Returns `UV_EINVAL` for a `cb` with a limit of 0.
 */
UV_EXTERN int uvite_monitor_blocked(uv_loop_t *loop, uint64_t limit_ms, uvite_blocked_cb cb, void *arg);

/**
 * Writes, now and for good, the report and the trace that the environment asked for. That happens by
 * itself on `exit`, `SIGINT`, `SIGTERM` and `SIGHUP`; call this before `_exit`, `exec` or `abort`.
 * It is safe in a signal handler, and does nothing if neither was asked for.
 */
UV_EXTERN void uvite_monitor_finish(void);

/**
 * Describes the thread pool, which all loops share. Any thread may call it.
 */
UV_EXTERN int uvite_pool_stats(uvite_pool_stats_t *stats);

/**
 * Gives the times of the pool's `UV_FS`, `UV_WORK`, `UV_GETADDRINFO`, `UV_GETNAMEINFO` or `UV_RANDOM`
 * jobs, for all loops, since the process first monitored one. Any thread may call it. Returns
 * `UV_EINVAL` for other types.
 */
UV_EXTERN int uvite_pool_job_stats(uv_req_type type, uvite_job_stats_t *stats);

/**
 * Sets how many jobs the pool runs at once, from 1 to 1024. Queued jobs start on the new threads at
 * once, and jobs that are running finish. Any thread may call it.
 */
UV_EXTERN int uvite_pool_resize(unsigned int size);

/**
 * Copies `source` to `sink`, after the sink's queued writes, reading no faster than the sink takes
 * it. At the end of the source, a sink that is a socket is shut down; close any other in `cb`, which
 * may be NULL. After an error it is not, so that its reader cannot take a part for the whole.
 *
 * Returns `UV_ENOTCONN` unless both are connected and the source is readable, `UV_EPIPE` if the
 * sink is not writable, `UV_EALREADY` if the source is being read or the sink has a pump,
 * `UV_EINVAL` for unknown flags, a closing stream or two loops, or `UV_ENOMEM`.
 */
UV_EXTERN
int uvite_pump_start(uvite_pump_t *req,
                     uv_stream_t *source,
                     uv_stream_t *sink,
                     unsigned int flags,
                     uvite_pump_cb cb);

/**
 * Makes a pump read no more. Its callback comes once the sink has taken what was already read, so
 * no byte is lost; to give up at once, close either stream. After the callback this does nothing.
 */
UV_EXTERN int uvite_pump_stop(uvite_pump_t *req);

/**
 * Runs `cb(arg)` as soon as the current callback has returned, or on entering `uv_run`, as Node's
 * `process.nextTick` does. Call it on the loop's thread. A waiting task keeps the loop alive, and
 * cannot be cancelled. Returns `UV_EINVAL` without a `cb`, or `UV_ENOMEM`.
 */
UV_EXTERN int uvite_next_tick(uv_loop_t *loop, uvite_task_cb cb, void *arg);

/**
 * As `uvite_next_tick`, but all ticks run first, as with `queueMicrotask`. A tick that a microtask
 * queues waits until no microtask is left.
 */
UV_EXTERN int uvite_queue_microtask(uv_loop_t *loop, uvite_task_cb cb, void *arg);

/**
 * As `uvite_next_tick`, but in the check phase, after the check handles, as with `setImmediate`.
 * An immediate that is queued while immediates run waits for the next turn.
 */
UV_EXTERN int uvite_set_immediate(uv_loop_t *loop, uvite_task_cb cb, void *arg);

/**
 * Lets at most `budget` ticks and microtasks run in a row, so that an endless chain of them cannot
 * starve I/O and timers. The rest wait for the end of the next callback, or for the check phase.
 * The default, 0, means no limit, which is Node's order. It can fail with `UV_ENOMEM`.
 */
UV_EXTERN int uvite_set_task_budget(uv_loop_t *loop, unsigned int budget);

/**
 * Returns the version of the uvite library that is loaded, packed as `UVITE_VERSION` is.
 */
UV_EXTERN unsigned int uvite_version(void);

/**
 * Returns that version as text, such as "0.1.0".
 */
UV_EXTERN const char *uvite_version_string(void);

/**
 * Makes a stream count as full from when `high` bytes wait in its write queue until no more than
 * `low` do; then `drain_cb`, which may be NULL, runs after the write callbacks. A full stream still
 * takes writes. Call it again to change the marks. Returns `UV_EINVAL` unless `low < high` and the
 * stream is open, or `UV_ENOMEM`.
 */
UV_EXTERN
int uvite_stream_set_water_marks(uv_stream_t *stream,
                                 size_t high,
                                 size_t low,
                                 uvite_stream_drain_cb drain_cb);

/**
 * Returns 1 while the stream is full: stop writing until its drain callback.
 */
UV_EXTERN int uvite_stream_is_full(const uv_stream_t *stream);

/**
 * Starts a thread with a loop of its own, and initialises `worker`, which is active until its exit
 * callback. The thread ends when nothing keeps its loop alive, or after `uv_stop` on that loop; the
 * library then closes the handles that are left there, and waits for the requests.
 *
 * Close the handle with `uv_close`. If the thread is still running, that stops its loop after the
 * current turn, and the close callback follows the exit callback; the parent never blocks.
 *
 * Returns `UV_EINVAL` for bad options, or the error of making the loop or the thread. After a
 * failure there is no callback, and nothing to close.
 */
UV_EXTERN int uvite_worker_start(uv_loop_t *loop, uvite_worker_t *worker, const uvite_worker_options_t *options);

/**
 * Asks a worker to finish. It reads the messages that were already sent and then `UV_EOF`, and can
 * still reply. It cannot fail, and a second call changes nothing.
 */
UV_EXTERN int uvite_worker_stop(uvite_worker_t *worker);

/**
 * Hands `message` to the other end, in order. Only the pointer moves, and it may be any value. If
 * this fails, the message stays the caller's: `UV_EAGAIN` means that the queue is full and the drain
 * callback will come, and `UV_EPIPE` that either end has stopped or closed.
 */
UV_EXTERN int uvite_channel_send(uvite_channel_t *channel, void *message);

/**
 * As `uvite_channel_send`, with a copy of the descriptor of a TCP handle or a pipe. The caller still
 * closes `stream`, and may do so at once. Also returns `UV_EINVAL` for another type of stream,
 * `UV_EBADF` for one without a descriptor, and `UV_EMFILE`.
 */
UV_EXTERN int uvite_channel_send_stream(uvite_channel_t *channel, void *message, uv_stream_t *stream);

/**
 * In a message callback: returns `UV_TCP` or `UV_NAMED_PIPE` if a stream came with the message and
 * has not been accepted, and otherwise `UV_UNKNOWN_HANDLE`.
 */
UV_EXTERN uv_handle_type uvite_channel_pending_type(const uvite_channel_t *channel);

/**
 * In a message callback: gives `client`, a newly initialised handle, the stream that came with the
 * message. One that is not accepted there is closed. Returns `UV_EAGAIN` if there is none,
 * `UV_EINVAL` if `client` is of another type or is closing, and `UV_EBUSY` if it is already open.
 */
UV_EXTERN int uvite_channel_accept(uvite_channel_t *channel, uv_stream_t *client);

/**
 * Has `cb` called for each message from the other end, in the poll phase. Returns `UV_EINVAL`
 * without a `cb`, or if the handle is closing.
 */
UV_EXTERN int uvite_channel_read_start(uvite_channel_t *channel, uvite_message_cb cb);

/**
 * Stops reading at once, so that messages wait and the sender's queue fills. It cannot fail.
 */
UV_EXTERN int uvite_channel_read_stop(uvite_channel_t *channel);

/**
 * Sets the callback, or NULL, that follows a send refused with `UV_EAGAIN`.
 */
UV_EXTERN void uvite_channel_set_drain_cb(uvite_channel_t *channel, uvite_channel_drain_cb cb);

#ifdef __cplusplus
}
#endif

#endif
