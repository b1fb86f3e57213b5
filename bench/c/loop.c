/* The loop itself: a turn with nothing to do, its life cycle, and closing handles. */
#include <sys/epoll.h>

#include "bench.h"

static void on_idle(uv_idle_t* idle) {
  (void)idle;
  count(1);
}

/* A quiet socket is watched, so that a turn has to ask the kernel. */
static void empty_turn(long unused) {
  uv_idle_t idle;
  (void)unused;
  watch_quiet_socket();
  OK(uv_idle_init(uv_default_loop(), &idle));
  OK(uv_idle_start(&idle, on_idle));
  run_default_loop();
}

/* Any loop with timers has to read the clock once a turn. */
static void bare_turn(long unused) {
  struct epoll_event event;
  int epoll = OK(epoll_create1(0));
  (void)unused;
  for (;;) {
    OK(epoll_wait(epoll, &event, 1, 0));
    now_ns();
    count(1);
  }
}

static void init_and_close(long unused) {
  (void)unused;
  for (;;) {
    uv_loop_t loop;
    OK(uv_loop_init(&loop));
    OK(uv_loop_close(&loop));
    count(1);
  }
}

static void never(uv_timer_t* timer) {
  (void)timer;
  fail("closing a timer before it is due", 0);
}

static void open_handle(union uv_any_handle* any, long number) {
  uv_loop_t* loop = uv_default_loop();
  if (number % 3 == 0) {
    OK(uv_async_init(loop, &any->async, NULL));
  } else if (number % 3 == 1) {
    OK(uv_tcp_init(loop, &any->tcp));
  } else {
    OK(uv_timer_init(loop, &any->timer));
    OK(uv_timer_start(&any->timer, never, 60000 + random_below(60000), 0));
  }
}

static void close_handle(uv_handle_t* handle, void* unused) {
  (void)unused;
  uv_close(handle, NULL);
}

static void close_handles(long size) {
  union uv_any_handle* handles = zeroed(size, sizeof *handles);
  for (;;) {
    pause_clocks();
    for (long i = 0; i < size; i++)
      open_handle(&handles[i], i);
    resume_clocks();
    uv_walk(uv_default_loop(), close_handle, NULL);
    run_default_loop();
    count(size);
  }
}

static void open_and_close_one(long unused) {
  (void)unused;
  for (long i = 0;; i++, count(1)) {
    union uv_any_handle any;
    open_handle(&any, i);
    uv_close(&any.handle, NULL);
    run_default_loop();
  }
}

static void once_each_call(long unused) {
  (void)unused;
  watch_quiet_socket();
  for (;; count(1))
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
}

ROW("loop/empty-turn", empty_turn, 0)
ROW("floor/loop/empty-turn", bare_turn, 0)
ROW("sweep/loop-init-close", init_and_close, 0)
ROW("sweep/close-handles", close_handles, 100000)
ROW("sweep/open-close-handle", open_and_close_one, 0)
ROW("sweep/run-nowait", once_each_call, 0)
