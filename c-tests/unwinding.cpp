// Exceptions, longjmp, pthread_exit and cancellation leave a loop as they do in a C library.
#include "test.h"

#include <pthread.h>
#include <setjmp.h>

#include <stdexcept>

namespace {

void (*escape)();

template <typename... Arguments>
void callback(Arguments...) {
  escape();
}

// Each scenario has a loop of its own, since a loop that was left this way is not run again.
struct Scenario {
  uv_loop_t loop;
  uv_any_handle handle;
  uv_any_req request;
  int ends[2];
};

void (*const starters[])(Scenario&) = {
    [](Scenario& s) {
      CHECK_OK(uv_timer_init(&s.loop, &s.handle.timer));
      CHECK_OK(uv_timer_start(&s.handle.timer, callback, 0, 0));
    },
    [](Scenario& s) {
      CHECK_OK(uv_idle_init(&s.loop, &s.handle.idle));
      CHECK_OK(uv_idle_start(&s.handle.idle, callback));
    },
    [](Scenario& s) {
      CHECK_OK(uv_async_init(&s.loop, &s.handle.async, callback));
      CHECK_OK(uv_async_send(&s.handle.async));
    },
    [](Scenario& s) {
      CHECK_OK(uv_poll_init(&s.loop, &s.handle.poll, s.ends[0]));
      CHECK_OK(uv_poll_start(&s.handle.poll, UV_WRITABLE, callback));
    },
    [](Scenario& s) {
      CHECK_OK(uv_pipe_init(&s.loop, &s.handle.pipe, 0));
      CHECK_OK(uv_pipe_open(&s.handle.pipe, s.ends[0]));
      CHECK_OK(uv_read_start(&s.handle.stream, alloc_static, callback));
      SYS(write(s.ends[1], "x", 1));
    },
    [](Scenario& s) {
      uv_buf_t buffer = text_buffer("x");
      CHECK_OK(uv_pipe_init(&s.loop, &s.handle.pipe, 0));
      CHECK_OK(uv_pipe_open(&s.handle.pipe, s.ends[0]));
      CHECK_OK(uv_write(&s.request.write, &s.handle.stream, &buffer, 1, callback));
    },
    [](Scenario& s) {
      CHECK_OK(uv_signal_init(&s.loop, &s.handle.signal));
      CHECK_OK(uv_signal_start(&s.handle.signal, callback, SIGUSR1));
      raise(SIGUSR1);
    },
    [](Scenario& s) { CHECK_OK(uv_queue_work(&s.loop, &s.request.work, empty_job, callback)); },
    [](Scenario& s) { CHECK_OK(uv_fs_fstat(&s.loop, &s.request.fs, s.ends[0], callback)); },
    [](Scenario& s) {
      CHECK_OK(uv_timer_init(&s.loop, &s.handle.timer));
      uv_close(&s.handle.handle, callback);
    },
    [](Scenario& s) {
      CHECK_OK(uv_timer_init(&s.loop, &s.handle.timer));
      uv_walk(&s.loop, callback, nullptr);
    },
};

Scenario scenarios[COUNT(starters)];
int current;

void run_current_scenario() {
  Scenario& scenario = scenarios[current];
  CHECK_OK(uv_loop_init(&scenario.loop));
  SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, scenario.ends));
  starters[current](scenario);
  uv_run(&scenario.loop, UV_RUN_DEFAULT);
  FAIL("scenario %d came back", current);
}

struct NotesItsEnd {
  ~NotesItsEnd() {
    note("destroyed");
  }
};

jmp_buf landing;

template <typename... Arguments>
void ignore(Arguments...) {}

void check_cancelling_the_loops_thread() {
  auto body = [](void*) {
    NotesItsEnd guard;
    uv_run(LOOP, UV_RUN_DEFAULT);
    FAIL("the loop came back");
  };
  uv_thread_t thread;
  CHECK_OK(uv_thread_create(&thread, body, nullptr));
  uv_sleep(50);
  CHECK_OK(pthread_cancel(thread));
  CHECK_OK(uv_thread_join(&thread));
  CHECK_NOTES("destroyed");
}

}  // namespace

TEST(an_exception_reaches_the_caller_of_run) {
  escape = [] { throw std::runtime_error("thrown"); };
  for (current = 0; current < COUNT(scenarios); current++) {
    try {
      run_current_scenario();
    } catch (const std::runtime_error& error) {
      note("%s", error.what());
    }
    CHECK_NOTES("thrown");
  }
}

TEST(longjmp_reaches_the_caller_of_run) {
  escape = [] { longjmp(landing, 1); };
  for (current = 0; current < COUNT(scenarios); current++) {
    if (setjmp(landing) == 0)
      run_current_scenario();
  }
  CHECK_LE(run_for(1), 3);
  finish_loop(LOOP);
}

TEST(pthread_exit_unwinds_the_loops_thread) {
  escape = [] { pthread_exit(nullptr); };
  for (current = 0; current < COUNT(scenarios); current++) {
    uv_thread_t thread;
    auto body = [](void*) {
      NotesItsEnd guard;
      run_current_scenario();
    };
    CHECK_OK(uv_thread_create(&thread, body, nullptr));
    CHECK_OK(uv_thread_join(&thread));
    CHECK_NOTES("destroyed");
  }
}

TEST(a_thread_is_cancelled_while_its_loop_waits_for_a_timer) {
  static uv_timer_t timer;
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_timer_start(&timer, ignore, 1000000, 0));
  check_cancelling_the_loops_thread();
}

TEST(a_thread_is_cancelled_while_its_loop_waits_for_a_socket) {
  static uv_tcp_t server;
  listen_on_loopback(&server, ignore);
  check_cancelling_the_loops_thread();
}

TEST(a_thread_is_cancelled_while_its_loop_is_busy) {
  static uv_idle_t idle;
  CHECK_OK(uv_idle_init(LOOP, &idle));
  CHECK_OK(uv_idle_start(&idle, ignore));
  check_cancelling_the_loops_thread();
}

TEST(a_job_wakes_a_loop_whose_last_sleep_was_left_by_longjmp) {
  uv_async_t async;
  uv_tcp_t server;
  uv_work_t work;
  CHECK_OK(uv_async_init(LOOP, &async, nullptr));
  signal(SIGALRM, [](int) { longjmp(landing, 1); });
  if (setjmp(landing) == 0) {
    ualarm(50000, 0);
    uv_run(LOOP, UV_RUN_DEFAULT);
  }
  listen_on_loopback(&server, ignore);
  auto on_done = [](uv_work_t*, int) { note("done"); };
  CHECK_OK(uv_queue_work(LOOP, &work, [](uv_work_t*) { uv_sleep(50); }, on_done));
  RUN_UNTIL(noted("done"));
  finish_loop(LOOP);
}

TEST(the_loop_runs_on_after_a_lone_timer_threw) {
  uv_timer_t timer;
  escape = [] { throw 1; };
  CHECK_OK(uv_timer_init(LOOP, &timer));
  for (int round = 0; round < 3; round++) {
    CHECK_OK(uv_timer_start(&timer, callback, 1, 0));
    try {
      uv_run(LOOP, UV_RUN_DEFAULT);
    } catch (int) {
      note("caught");
    }
  }
  CHECK_NOTES("caught caught caught");
  finish_loop(LOOP);
}

TEST(once_is_tried_again_after_it_threw) {
  needs_no_sanitizer("a sanitizer replaces pthread_once");
  static uv_once_t once = UV_ONCE_INIT;
  try {
    uv_once(&once, [] { throw 1; });
  } catch (int) {
    note("caught");
  }
  uv_once(&once, [] { note("again"); });
  CHECK_NOTES("caught again");
}
