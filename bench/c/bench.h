/* What a benchmark row needs: a way to be listed, and a way to be timed.
 *
 * A row sets its work up and then repeats it for ever, calling count() as it
 * goes. The harness decides when the warm-up is over and when enough has been
 * seen; then it prints the result and ends the process, so no row tidies up.
 * The working folder is an empty scratch folder. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <uv.h>

typedef void (*row_function)(long argument);
void add_row(const char* name, row_function run, long argument);

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define ROW(name, run, argument)                                        \
  __attribute__((constructor)) static void JOIN(row_, __LINE__)(void) { \
    add_row(name, run, argument);                                       \
  }

/* Ends the run if a libuv or system call returned a negative value. */
#define OK(call) checked((call), #call)
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, 0))
_Noreturn void fail(const char* what, long result);

static inline long checked(long result, const char* call) {
  if (result < 0)
    fail(call, result);
  return result;
}

/* Timing. Only one thread of a row may call these. */
uint64_t now_ns(void);
void count(uint64_t operations);
/* Counts one of a series of back-to-back round trips, and samples its length. */
void count_round_trip(void);
/* Counts one event that began at `began_ns`, and records how long it took. */
void count_since(uint64_t began_ns);
/* Leaves preparation and mere waiting out of the result. */
void pause_clocks(void);
void resume_clocks(void);
/* For a row that happens once, and so has no warm-up. */
void start_measuring(void);
_Noreturn void finish_measuring(uint64_t operations);
/* For a row whose result is a quantity and not a time. */
_Noreturn void finish_with_amount(double amount);

/* Between the harness's own files. */
void set_duration(double seconds);
_Noreturn void leave(int status);

/* With this argument the program makes one file call through the pool, and ends. */
#define ONE_JOB "--one-job"

/* Fixtures. */
enum transport { TCP, PIPE, UDP };
enum { MESSAGE_SIZE = 64, CHUNK_SIZE = 64 * 1024, BUSY_CONNECTIONS = 200, CHURN_CLIENTS = 16 };

void* zeroed(size_t items, size_t size);
/* The same sequence in every run. */
uint32_t random_below(uint32_t limit);
/* Keeps this thread's CPU busy. */
void compute_for(uint64_t nanoseconds);
void make_file(const char* path, size_t size);
void start_thread(void* (*run)(void*), void* argument);
uv_loop_t* new_loop(void);
void run_in_thread(uv_loop_t* loop);
void run_default_loop(void);
/* A socket bound to a free loopback port, which is stored in `address`. */
int loopback_socket(int type, struct sockaddr_in* address);
/* Two non-blocking sockets that are connected to each other. */
void connected_pair(enum transport transport, int ends[2]);
/* Has the default loop watch a socket on which nothing comes. */
void watch_quiet_socket(void);
/* An allocation callback that lends one buffer per thread. */
void lend_buffer(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer);
void free_handle(uv_handle_t* handle);

#endif
