/* Runs a scenario once for each fault that it can meet, and judges each run. */

#include <sys/resource.h>
#include <sys/wait.h>

#include "faults.h"

enum {
  PATIENCE_SECONDS = 20,
  /* A loop that retries makes more calls the slower the machine is. */
  MOST_CALLS = 40,
  /* How a run that went well tells whether the scenario heard of an error. */
  FINISHED = 0,
  HEARD_OF_AN_ERROR = 10,
};

uv_loop_t scene;

static bool is_over;
static long first_error;
static const void* unanswered[64];
static int runs;

bool goes_on(long status) {
  if (status < 0 && !is_over) {
    first_error = status;
    finish();
  }
  return !is_over;
}

void finish(void) {
  is_over = true;
  uv_stop(&scene);
}

static const void** place_of(const void* request) {
  for (int i = 0; i < COUNT(unanswered); i++) {
    if (unanswered[i] == request)
      return &unanswered[i];
  }
  FAIL(request ? "a callback came that was not owed" : "too many requests");
}

int expect_callback(const void* request, int status) {
  if (status >= 0)
    *place_of(NULL) = request;
  return status;
}

void receive_callback(const void* request) {
  *place_of(request) = NULL;
}

static void play(void (*scenario)(void)) {
  if (!goes_on(uv_loop_init(&scene)))
    return;
  scenario();
  uv_run(&scene, UV_RUN_DEFAULT);
  if (!is_over)
    FAIL("the loop ran dry with no result and no error");
  finish_loop(&scene);
  for (int i = 0; i < COUNT(unanswered); i++)
    CHECK_PTR(unanswered[i], NULL);
}

typedef struct {
  void (*scenario)(void);
  int call;
  int error;
  int spared;
  persistence_t persistence;
  /* If positive, one more than the number of descriptors that the scenario may open. */
  int descriptor_limit;
} run_t;

static void play_with(run_t run) {
  char folder[16];
  snprintf(folder, sizeof folder, "%d", runs);
  SYS(mkdir(folder, 0755));
  SYS(chdir(folder));
  alarm(PATIENCE_SECONDS);

  int descriptors = count_descriptors();
  struct rlimit limit;
  SYS(getrlimit(RLIMIT_NOFILE, &limit));
  struct rlimit tight = {descriptors + run.descriptor_limit - 1, limit.rlim_max};
  SYS(setrlimit(RLIMIT_NOFILE, run.descriptor_limit ? &tight : &limit));
  count_allocations();
  if (run.call != ALLOCATION)
    intercept(run.call);

  play(run.scenario);
  uv_library_shutdown();

  SYS(setrlimit(RLIMIT_NOFILE, &limit));
  CHECK_EQ(outstanding, 0);
  CHECK_EQ(count_descriptors(), descriptors);
  /* Neither is a failure. Only a file read passes an interruption on, as libuv's does. */
  if (run.error == SHORT || (run.error == EINTR && first_error != UV_EINTR))
    CHECK_OK(first_error);
  if (first_error == UV_EINTR)
    CHECK(strstr(fallible_calls[run.call].name, "read"));
  /* `exit` has LeakSanitizer look for what libc allocated, which is too slow for every run. */
  (run.call == ALLOCATION ? exit : _exit)(first_error ? HEARD_OF_AN_ERROR : FINISHED);
}

/* Returns whether the scenario finished without an error. */
static bool try(run_t run) {
  int status;
  runs++;
  plan_fault(run.call, run.error, run.spared, run.persistence);
  pid_t child = SYS(fork());
  if (child == 0)
    play_with(run);
  SYS(waitpid(child, &status, 0));
  if (status != W_EXITCODE(FINISHED, 0) && status != W_EXITCODE(HEARD_OF_AN_ERROR, 0))
    FAIL("%s, status %#x: %s number %d failed with %d%s, descriptor limit %d",
         WTERMSIG(status) == SIGALRM ? "hung" : "failed", status,
         run.call == ALLOCATION ? "allocation" : fallible_calls[run.call].name, run.spared + 1,
         run.error, run.persistence == ONCE ? "" : " from then on", run.descriptor_limit);
  return status == W_EXITCODE(FINISHED, 0);
}

/* Fails the first such call, then the second, and so on. Returns how many there were. */
static int fail_each(run_t run) {
  for (; run.call == ALLOCATION || run.spared < MOST_CALLS; run.spared++) {
    bool finished = try(run);
    if (!fault_has_struck()) {
      CHECK(finished);
      break;
    }
  }
  return run.spared;
}

static void fail_call(void (*scenario)(void), int call) {
  run_t run = {.scenario = scenario, .call = call};
  for (const int* error = fallible_calls[call].errors; *error; error++) {
    run.error = *error;
    if (fail_each(run) == 0)
      return;
  }
  if (call == call_named("pthread_create", false)) {
    run.error = EAGAIN;
    run.persistence = FROM_THEN_ON;
    fail_each(run);
  }
}

void survive_faults(void (*scenario)(void)) {
  needs_real_kernel("hundreds of processes take too long");
  signal(SIGPIPE, SIG_IGN);
  /* Spinning would make the number of calls a matter of timing. */
  setenv("UVITE_SPIN", "0", 1);

  run_t run = {.scenario = scenario, .call = ALLOCATION, .error = ENOMEM};
  CHECK_GT(fail_each(run), 0);
  run.persistence = FROM_THEN_ON;
  fail_each(run);

  run = (run_t){.scenario = scenario, .call = ALLOCATION, .descriptor_limit = 1};
  while (!try(run))
    CHECK_LT(run.descriptor_limit++, 32);

  for (int call = 0; call < fallible_call_count; call++)
    fail_call(scenario, call);
  printf("%d runs\n", runs);
}

void open_pair(uv_pipe_t* one, uv_pipe_t* other, int ipc) {
  uv_pipe_t* pipes[] = {one, other};
  int ends[2];
  TRY(0);
  TRY(uv_socketpair(SOCK_STREAM, 0, ends, 0, 0));
  for (int i = 0; i < 2; i++) {
    CHECK_OK(uv_pipe_init(&scene, pipes[i], ipc));
    int status = uv_pipe_open(pipes[i], ends[i]);
    if (status < 0)
      close(ends[i]);
    goes_on(status);
  }
}
