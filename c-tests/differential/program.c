/* Chooses the actors, drives the loop and prints what happens. */
#include "differential.h"

#include <stdarg.h>

bool crowded;
int polls;
static actor actors[32];
static int actor_count;
static actor director = {.kind = &(kind){.name = "loop"}, .id = -1};
static bool has_polled_actors;
/* The kind whose callback is running, if any. */
static const kind* running;

unsigned pick(actor* self, unsigned limit) {
  self->random = self->random * 6364136223846793005u + 1442695040888963407u;
  return (self->random >> 33) % limit;
}

/* ---- Printing ---- */

/* Lines whose order among actors is not fixed wait here, by actor. */
static char* held_lines[COUNT(actors)];
static bool in_unordered_callback;

static void print_held_lines(void) {
  for (int i = 0; i < actor_count; i++) {
    if (held_lines[i])
      fputs(held_lines[i], stdout);
    free(held_lines[i]);
    held_lines[i] = NULL;
  }
}

static void print_line(actor* self, const char* indent, const char* format, va_list arguments) {
  char text[200];
  vsnprintf(text, sizeof text, format, arguments);
  if (in_unordered_callback) {
    char* earlier = held_lines[self->id];
    SYS(asprintf(&held_lines[self->id], "%s%s%s %d: %s\n", earlier ? earlier : "", indent,
                 self->kind->name, self->id, text));
    free(earlier);
  } else {
    print_held_lines();
    printf("%s%s %d: %s\n", indent, self->kind->name, self->id, text);
  }
}

void say(actor* self, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(self, "  ", format, arguments);
  va_end(arguments);
}

/* ---- Acting ---- */

static void on_close(uv_handle_t* handle) {
  actor* self = handle->data;
  close(self->peer);
  close(self->watched);
  self->is_open = false;
  called(self, "closed");
}

static void open_actor(actor* self) {
  memset(&self->as, 0xa5, sizeof self->as);
  self->as.handle.data = self;
  self->peer = -1;
  self->watched = -1;
  self->is_open = true;
  self->kind->open(self);
  say(self, "opened");
}

static void act_on_handle(actor* self, uv_handle_t* handle) {
  unsigned choice = pick(self, 24);
  if (choice == 0 && polls >= self->owed_signal_until) {
    uv_close(handle, on_close);
    say(self, "close");
  } else if (choice == 1) {
    uv_unref(handle);
  } else if (choice == 2) {
    uv_ref(handle);
  } else {
    self->kind->act(self);
  }
  say(self, "active %d, referenced %d", uv_is_active(handle), uv_has_ref(handle));
}

/* Stock ranks an async handle made in another's callback right after that one, and not last. */
static bool may_open(const actor* self) {
  return self->kind != &async_kind || running != &async_kind;
}

static void act_on(actor* self) {
  if (!self->kind->open)
    self->kind->act(self);
  else if (!self->is_open && may_open(self))
    open_actor(self);
  else if (self->is_open && !uv_is_closing(&self->as.handle))
    act_on_handle(self, &self->as.handle);
}

static void count_handle(uv_handle_t* handle, void* count) {
  ++*(int*)count;
}

static void act_on_loop(void) {
  int handles = 0;
  switch (pick(&director, 8)) {
    case 0:
      uv_stop(LOOP);
      say(&director, "stop");
      break;
    case 1:
      fake_nanoseconds += pick(&director, 5000000);
      break;
    case 2:
      uv_update_time(LOOP);
      CALL(&director, uv_now(LOOP));
      break;
    case 3:
      uv_walk(LOOP, count_handle, &handles);
      say(&director, "%d handles", handles);
      break;
    default:
      say(&director, "alive %d, %u active handles, %u requests", uv_loop_alive(LOOP),
          LOOP->active_handles, LOOP->active_reqs.count);
      /* With descriptors it also depends on when they are registered, which is not fixed. During
         the idle phase stock overlooks the idle handles that it has yet to run. */
      if (!has_polled_actors && running != &idle_kind)
        CALL(&director, uv_backend_timeout(LOOP));
  }
}

static void act_on_anything(actor* chooser) {
  if (pick(chooser, 8) == 0)
    act_on_loop();
  else
    act_on(&actors[pick(chooser, actor_count)]);
}

void called(actor* self, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  running = self->kind;
  in_unordered_callback = crowded && self->kind->polled;
  print_line(self, "", format, arguments);
  va_end(arguments);
  for (int left = pick(self, 4); left > 0 && self->fuel > 0; left--, self->fuel--) {
    if (in_unordered_callback || pick(self, 2))
      act_on(self);
    else
      act_on_anything(self);
  }
  in_unordered_callback = false;
  running = NULL;
}

/* ---- Driving ---- */

static uv_prepare_t pacer;
static uv_timer_t alarm_clock;
static int turns_left;

static void wake_up(uv_timer_t* timer) {}

/* Runs just before each poll. Time passes here, and a zero timer keeps the poll from waiting. */
static void pace(uv_prepare_t* prepare) {
  static const unsigned longest_step[] = {1, 1000000, 3000000, 90000000, 4000000000};
  say(&director, "poll at %llu", (unsigned long long)uv_now(LOOP));
  fake_nanoseconds += pick(&director, longest_step[pick(&director, COUNT(longest_step))]);
  CHECK_OK(uv_timer_start(&alarm_clock, wake_up, 0, 0));
  polls++;
  if (--turns_left <= 0)
    uv_stop(LOOP);
}

static void start_pacer(void) {
  CHECK_OK(uv_prepare_init(LOOP, &pacer));
  CHECK_OK(uv_prepare_start(&pacer, pace));
  CHECK_OK(uv_timer_init(LOOP, &alarm_clock));
  uv_unref(HANDLE(&alarm_clock));
  run_turns(1);
  uv_unref(HANDLE(&pacer));
}

static void add_actors(const kind* kind, int count) {
  for (int i = 0; i < count; i++, actor_count++) {
    actors[actor_count] =
        (actor){.kind = kind, .id = actor_count, .fuel = 60, .random = pick(&director, UINT_MAX)};
    has_polled_actors |= kind->polled;
  }
}

static void choose_actors(void) {
  const kind* sources[] = {&async_kind, &request_kind, &poll_kind,
                           &pipe_kind,  &tcp_kind,     &udp_kind};
  add_actors(&timer_kind, 1 + pick(&director, 6));
  add_actors(&idle_kind, pick(&director, 3));
  add_actors(&prepare_kind, pick(&director, 3));
  add_actors(&check_kind, pick(&director, 3));
  /* Signals always come last in a poll phase, so they go with any other source. */
  add_actors(&signal_kind, pick(&director, 2) ? 0 : 1 + pick(&director, 3));

  unsigned choice = pick(&director, COUNT(sources) + 4);
  crowded = choice > COUNT(sources);
  if (crowded) {
    for (int i = 0; i < COUNT(sources); i++)
      add_actors(sources[i], pick(&director, 3));
  } else if (choice < COUNT(sources)) {
    /* Async handles have a fixed order among themselves. */
    add_actors(sources[choice], sources[choice] == &async_kind ? 4 : 1);
  }
}

static void close_everything(void) {
  for (int i = 0; i < actor_count; i++)
    actors[i].fuel = 0;
  /* Signals that have been caught are delivered first. */
  uv_ref(HANDLE(&pacer));
  run_turns(2);
  for (int i = 0; i < actor_count; i++) {
    if (actors[i].is_open && !uv_is_closing(&actors[i].as.handle))
      uv_close(&actors[i].as.handle, on_close);
  }
  finish_loop(LOOP);
}

TEST(program) {
  const char* seed = getenv("SEED");
  CHECK(seed);
  director.random = atoi(seed) * 0x9e3779b97f4a7c15u;
  setvbuf(stdout, NULL, _IOLBF, 0);
  signal(SIGPIPE, SIG_IGN);
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  clock_is_fake = true;
  CHECK_EQ(uv_hrtime(), fake_nanoseconds);

  start_pacer();
  choose_actors();
  for (int round = 0; round < 40; round++) {
    for (int left = pick(&director, 3 * actor_count); left > 0; left--)
      act_on_anything(&director);
    uv_run_mode mode = pick(&director, 3);
    turns_left = 1 + pick(&director, 6);
    int alive = uv_run(LOOP, mode);
    say(&director, "run in mode %d = %d", mode, alive);
  }
  close_everything();
  say(&director, "end");
}
