/* Fault injection: making the library's allocations and system calls fail, one after another. */

#ifndef FAULTS_H
#define FAULTS_H

#include <stdatomic.h>

#include "test.h"

/* ---- Scenarios ----
 *
 * A scenario starts some work on `scene`, and its callbacks carry that on. It must reach `finish`
 * with the right results, or else hear of an error. Either way its handles are then closed, and
 * each request that was accepted must get exactly one callback. */

extern uv_loop_t scene;

/* Runs the scenario in a new process and folder for each fault that it can meet. */
void survive_faults(void (*scenario)(void));

/* Ends the scenario at a negative status. Returns whether it goes on. */
bool goes_on(long status);
void finish(void);

/* Notes that a callback is owed, unless the status is negative. Returns the status. */
int expect_callback(const void* request, int status);
void receive_callback(const void* request);

#define TRY(status)       \
  do {                    \
    if (!goes_on(status)) \
      return;             \
  } while (0)

#define SUBMIT(request, call) TRY(expect_callback(request, call))

/* Begins a request's callback. */
#define ANSWER(request, status) \
  do {                          \
    receive_callback(request);  \
    TRY(status);                \
  } while (0)

/* Makes two connected pipes on `scene`, or ends the scenario. */
void open_pair(uv_pipe_t* one, uv_pipe_t* other, int ipc);

/* ---- One fault ---- */

/* A fault is in one of the `fallible_calls`, by its index, or else in this. */
enum { ALLOCATION = -1 };

/* In place of an error: the call moves only some of its bytes, or is slow to return. */
enum { SHORT = 10000, SLOW_TO_RETURN };

typedef enum { ONCE, FROM_THEN_ON } persistence_t;

/* Lets `spared` calls pass first. The plan, and whether it has struck, is shared with children. */
void plan_fault(int call, int error, int spared, persistence_t persistence);
void cancel_fault(void);
bool fault_has_struck(void);

/* Counts a call. Returns the error that it must fail with, or 0. */
int fault_strikes(int call);

/* ---- The library's calls into libc ---- */

typedef struct {
  const char* name;
  enum { GIVES_MINUS_ONE, GIVES_NULL, GIVES_THE_ERROR } on_failure;
  /* Ends with 0. */
  int errors[14];
  /* Which argument to halve for SHORT. */
  int length_argument;
  /* For a call made through `syscall`. */
  long number;
} fallible_call_t;

extern const fallible_call_t fallible_calls[];
extern const int fallible_call_count;

int call_named(const char* name, bool is_raw);

/* Routes one of those calls through `fault_strikes`. The program's own calls are left alone. */
void intercept(int call);

/* ---- The library's allocations ---- */

extern atomic_long allocations;
extern atomic_long outstanding;

void count_allocations(void);
void counted_free(void* block);

#endif
