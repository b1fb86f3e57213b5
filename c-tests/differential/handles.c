/* Actors that have no descriptor. */
#include "differential.h"

static uint64_t pick_timeout(actor* self) {
  static const unsigned longest[] = {1, 1, 4, 4, 70, 300, 5000, 300000};
  return pick(self, longest[pick(self, COUNT(longest))]);
}

static void on_timer(uv_timer_t* timer) {
  called(timer->data, "fired at %llu", (unsigned long long)uv_now(LOOP));
}

static void open_timer(actor* self) {
  CHECK_OK(uv_timer_init(LOOP, &self->as.timer));
}

static void act_on_timer(actor* self) {
  uv_timer_t* timer = &self->as.timer;
  uint64_t timeout = pick_timeout(self);
  uint64_t repeat = pick_timeout(self);
  switch (pick(self, 6)) {
    case 0:
      CALL(self, uv_timer_stop(timer));
      break;
    case 1:
      CALL(self, uv_timer_again(timer));
      break;
    case 2:
      uv_timer_set_repeat(timer, repeat);
      break;
    default:
      CALL(self, uv_timer_start(timer, on_timer, timeout, repeat));
  }
  say(self, "due in %d, repeat %d", (int)uv_timer_get_due_in(timer),
      (int)uv_timer_get_repeat(timer));
}

const kind timer_kind = {"timer", false, open_timer, act_on_timer};

#define PHASE_KIND(name)                                        \
  static void on_##name(uv_##name##_t* handle) {                \
    called(handle->data, "ran");                                \
  }                                                             \
  static void open_##name(actor* self) {                        \
    CHECK_OK(uv_##name##_init(LOOP, &self->as.name));           \
  }                                                             \
  static void act_on_##name(actor* self) {                      \
    if (pick(self, 2))                                          \
      CALL(self, uv_##name##_start(&self->as.name, on_##name)); \
    else                                                        \
      CALL(self, uv_##name##_stop(&self->as.name));             \
  }                                                             \
  const kind name##_kind = {#name, false, open_##name, act_on_##name}

PHASE_KIND(idle);
PHASE_KIND(prepare);
PHASE_KIND(check);

static void on_async(uv_async_t* async) {
  called(async->data, "woken");
}

static void open_async(actor* self) {
  CHECK_OK(uv_async_init(LOOP, &self->as.async, on_async));
}

static void act_on_async(actor* self) {
  CALL(self, uv_async_send(&self->as.async));
}

const kind async_kind = {"async", true, open_async, act_on_async};

static void on_signal(uv_signal_t* handle, int number) {
  called(handle->data, "caught %d", number);
}

static void open_signal(actor* self) {
  CHECK_OK(uv_signal_init(LOOP, &self->as.signal));
}

static void mark_if_watching(uv_handle_t* handle, void* number) {
  if (handle->type == UV_SIGNAL && ((uv_signal_t*)handle)->signum == *(int*)number)
    ((actor*)handle->data)->owed_signal_until = polls + 2;
}

/* Raises once a turn at most. With 32 waiting, stock reads on, and so also delivers those that its
   callbacks raise. */
static void raise_if_caught(actor* self, int number) {
  struct sigaction action;
  if (self->last_raised_at == polls)
    return;
  self->last_raised_at = polls;
  SYS(sigaction(number, NULL, &action));
  bool caught = action.sa_handler != SIG_DFL;
  say(self, "signal %d is %s", number, caught ? "raised" : "not watched");
  if (caught) {
    raise(number);
    uv_walk(LOOP, mark_if_watching, &number);
  }
}

/* Stock lets a handle stay one-shot for good, stops one for a signal that it no longer watches, and
   does not re-arm a second one. So a single actor is one-shot, always, and on one signal. */
static void act_on_signal(actor* self) {
  uv_signal_t* handle = &self->as.signal;
  bool is_oneshot = self->id % 3 == 0;
  int number = SIGRTMIN + (crowded ? self->id : !is_oneshot && pick(self, 4) == 0);
  unsigned choice = pick(self, 8);
  if (choice == 0)
    CALL(self, uv_signal_stop(handle));
  else if (choice > 3 || polls < self->owed_signal_until)
    raise_if_caught(self, number);
  else if (is_oneshot)
    CALL(self, uv_signal_start_oneshot(handle, on_signal, number));
  else
    CALL(self, uv_signal_start(handle, on_signal, number));
}

const kind signal_kind = {"signal", true, open_signal, act_on_signal};
