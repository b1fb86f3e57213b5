/* A program with the trouble that its first argument names. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uvite.h>

static uv_timer_t timer;

static void after(uv_loop_t* loop, uv_timer_t* handle, uint64_t ms, uv_timer_cb callback) {
  uv_timer_init(loop, handle);
  uv_timer_start(handle, callback, ms, 0);
}

static void run_timer(uv_timer_cb callback) {
  after(uv_default_loop(), &timer, 1, callback);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void planted_stall(uv_timer_t* handle) {
  (void)handle;
  uv_sleep(60);
}

static void say_ready(uv_timer_t* handle) {
  (void)handle;
  puts("ready");
  fflush(stdout);
}

static void wait_for_input(uv_timer_t* handle) {
  say_ready(handle);
  getchar();
}

static void forgotten_timer(uv_timer_t* handle) {
  (void)handle;
}

static void forget_a_timer(uv_loop_t* loop) {
  after(loop, malloc(sizeof timer), 3600 * 1000, forgotten_timer);
}

static void exit_now(uv_timer_t* handle) {
  (void)handle;
  exit(7);
}

static void stall(void) {
  run_timer(planted_stall);
}

static void idle(void) {
  forget_a_timer(uv_default_loop());
  run_timer(say_ready);
}

static void stuck(void) {
  forget_a_timer(uv_default_loop());
  run_timer(wait_for_input);
}

static void exits(void) {
  forget_a_timer(uv_default_loop());
  run_timer(exit_now);
}

static void raise_again(int number) {
  raise(number);
}

/* As Node does. */
static void one_use_handler(void) {
  struct sigaction action = {.sa_handler = raise_again, .sa_flags = SA_RESETHAND};
  sigaction(SIGINT, &action, NULL);
  idle();
}

static void restore_and_kill(int number) {
  signal(number, SIG_DFL);
  kill(getpid(), number);
}

/* As Python and npm do. */
static void kills_itself(void) {
  signal(SIGINT, restore_and_kill);
  idle();
}

static void (*earlier_handler)(int);

static void pass_on_and_exit(int number) {
  if (earlier_handler != SIG_DFL)
    earlier_handler(number);
  _exit(7);
}

static void chains_handlers(void) {
  uv_default_loop();
  earlier_handler = signal(SIGINT, pass_on_and_exit);
  idle();
}

/* The loop and its handle are gone by the time of the report. */
static void frees_its_loop(void) {
  uv_loop_t* loop = malloc(sizeof *loop);
  uv_loop_init(loop);
  after(loop, &timer, 3600 * 1000, forgotten_timer);
  uv_run(loop, UV_RUN_NOWAIT);
  memset(loop, 0xa5, sizeof *loop);
  memset(&timer, 0xa5, sizeof timer);
}

static void slow_job(uv_work_t* work) {
  (void)work;
  uv_sleep(10);
}

static void saturated_pool(void) {
  static uv_work_t jobs[8];
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  for (int i = 0; i < 8; i++)
    uv_queue_work(uv_default_loop(), &jobs[i], slow_job, NULL);
  stall();
}

static void run_private_loop(void* callback) {
  uv_loop_t loop;
  uv_timer_t handle;
  uv_loop_init(&loop);
  after(&loop, &handle, 0, (uv_timer_cb)callback);
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_close((uv_handle_t*)&handle, NULL);
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_loop_close(&loop);
}

static uv_sem_t is_stuck;

static void stuck_worker(uv_timer_t* handle) {
  (void)handle;
  uv_sem_post(&is_stuck);
  pause();
}

static void workers(void) {
  uv_thread_t thread;
  uv_thread_create(&thread, run_private_loop, planted_stall);
  uv_thread_join(&thread);
  for (int i = 0; i < 100; i++)
    run_private_loop(forgotten_timer);
  uv_sem_init(&is_stuck, 0);
  uv_thread_create(&thread, run_private_loop, stuck_worker);
  uv_sem_wait(&is_stuck);
}

static void forks(void) {
  run_timer(forgotten_timer);
  if (fork() == 0) {
    uv_loop_fork(uv_default_loop());
    uv_timer_start(&timer, planted_stall, 0, 0);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  }
  wait(NULL);
}

static void count_down(uv_idle_t* handle) {
  static int left = 200000;
  if (--left == 0)
    uv_idle_stop(handle);
}

static void spins(void) {
  static uv_idle_t handle;
  uv_idle_init(uv_default_loop(), &handle);
  uv_idle_start(&handle, count_down);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void endless_tick(void* loop) {
  uvite_next_tick(loop, endless_tick, loop);
}

static void begin_starving(uv_timer_t* handle) {
  uvite_set_immediate(handle->loop, run_private_loop, NULL);
  endless_tick(handle->loop);
  say_ready(handle);
}

static void starves(void) {
  run_timer(begin_starving);
}

static void moves(void) {
  uv_default_loop();
  if (chdir("/") == 0)
    stall();
}

int main(int count, char** arguments) {
#define TROUBLE(name)                                                                              \
  if (count > 1 && strcmp(arguments[1], #name) == 0)                                               \
  name()
  TROUBLE(stall);
  TROUBLE(idle);
  TROUBLE(stuck);
  TROUBLE(exits);
  TROUBLE(one_use_handler);
  TROUBLE(kills_itself);
  TROUBLE(chains_handlers);
  TROUBLE(frees_its_loop);
  TROUBLE(saturated_pool);
  TROUBLE(workers);
  TROUBLE(forks);
  TROUBLE(spins);
  TROUBLE(starves);
  TROUBLE(moves);
  return 0;
}
