/* A seed becomes a random program, which prints every callback and return value.

   The order among descriptors and wake-ups within one poll phase is not fixed, so a program is one
   of two sorts. In a sparse one there is a single source of such events, and any callback may act
   on any actor. In a crowded one there are many, their callbacks act only on their own actor, and
   consecutive lines from them are sorted by actor. */
#ifndef DIFFERENTIAL_H
#define DIFFERENTIAL_H

#include "test.h"

typedef struct actor actor;

typedef struct {
  const char* name;
  /* Whether its callbacks are brought on by the poll phase. */
  bool polled;
  /* Initialises the handle. A kind with no handle has none. */
  void (*open)(actor* self);
  /* Does one random thing that is particular to the kind. */
  void (*act)(actor* self);
} kind;

struct actor {
  union uv_any_handle as;
  const kind* kind;
  int id;
  bool is_open;
  /* How many more of its callbacks may act, which makes every program end. */
  int fuel;
  /* Its own random state, so that the order among actors does not change their choices. */
  uint64_t random;
  /* Descriptors that it owns outside the library, or -1. */
  int peer;
  int watched;
  /* Until `polls` gets this far, a caught signal may still be on its way to the handle, which is
     then neither closed nor started. Stock would put off the close callback, and would deliver
     what was caught before a stop. */
  int owed_signal_until;
  int last_raised_at;
};

extern const kind timer_kind, idle_kind, prepare_kind, check_kind, signal_kind, async_kind;
extern const kind poll_kind, pipe_kind, tcp_kind, udp_kind, request_kind;

extern bool crowded;
/* How many poll phases have begun. */
extern int polls;

/* A number below the limit. */
unsigned pick(actor* self, unsigned limit);
/* Prints a line about the actor. */
__attribute__((format(printf, 2, 3))) void say(actor* self, const char* format, ...);
/* Every callback ends here: it is printed, and may act. */
__attribute__((format(printf, 2, 3))) void called(actor* self, const char* format, ...);
#define CALL(self, call) say(self, "%s = %ld", #call, (long)(call))

/* The loop's thread sees this clock, which moves only when the program says so. */
extern uint64_t fake_nanoseconds;
extern __thread bool clock_is_fake;

#endif
