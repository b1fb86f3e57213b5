/* Child processes: crowds, unusual descriptors, the search for the program, and scarce resources.
 */
#include "test.h"

#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { CROWD = 300 };

static uv_process_t children[CROWD];
static int exits;
static int64_t last_status;

static void count_exit(uv_process_t* process, int64_t status, int signal) {
  exits++;
  last_status = signal ? -signal : status;
}

static uv_process_options_t command(char** arguments) {
  return (uv_process_options_t){.exit_cb = count_exit, .file = arguments[0], .args = arguments};
}

#define COMMAND(...) command((char*[]){__VA_ARGS__, NULL})

/* The child's exit status, or the error that kept it from starting. */
static int outcome(uv_process_options_t options) {
  int error = uv_spawn(LOOP, children, &options);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  uv_close(HANDLE(children), NULL);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  return error ? error : last_status;
}

static void end_without_reaping(pid_t pid) {
  siginfo_t details;
  SYS(kill(pid, SIGKILL));
  SYS(TEMP_FAILURE_RETRY(waitid(P_PID, pid, &details, WEXITED | WNOWAIT)));
}

static void limit_descriptors(int count) {
  struct rlimit limit = {count, count};
  SYS(setrlimit(RLIMIT_NOFILE, &limit));
}

TEST(a_crowd_needs_no_descriptors_and_merged_signals_hide_no_exit) {
  uv_process_options_t options = COMMAND("sleep", "60");
  limit_descriptors(64);
  for (int i = 0; i < CROWD; i++)
    CHECK_OK(uv_spawn(LOOP, &children[i], &options));
  pid_t stranger = SYS(fork());
  if (stranger == 0)
    _exit(0);
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  for (int ended = 0; ended < CROWD;) {
    SYS(sigprocmask(SIG_BLOCK, &child_signal, NULL));
    for (int i = 0; i < 3; i++)
      end_without_reaping(children[ended++ * 7 % CROWD].pid);
    SYS(sigprocmask(SIG_UNBLOCK, &child_signal, NULL));
    RUN_UNTIL(exits == ended);
  }
  CHECK_EQ(waitpid(stranger, NULL, 0), stranger);
  finish_loop(LOOP);
}

static void close_the_next(uv_process_t* process, int64_t status, int signal) {
  note("%d", (int)(process - children));
  uv_close(HANDLE(process + 1), NULL);
}

IMPROVEMENT(exits_come_in_spawn_order_and_closing_withdraws_one) {
  uv_process_options_t options = COMMAND("sleep", "60");
  options.exit_cb = close_the_next;
  for (int i = 0; i < 4; i++)
    CHECK_OK(uv_spawn(LOOP, &children[i], &options));
  for (int i = 3; i >= 0; i--)
    end_without_reaping(children[i].pid);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("0 2");
  finish_loop(LOOP);
}

TEST(the_status_arrives_though_sigchld_was_ignored) {
  signal(SIGCHLD, SIG_IGN);
  CHECK_EQ(outcome(COMMAND("sh", "-c", "exit 7")), 7);
  CHECK(signal(SIGCHLD, SIG_DFL) == SIG_DFL);
  finish_loop(LOOP);
}

TEST(an_ignored_real_time_signal_stays_ignored) {
  needs_real_kernel("an emulator renumbers real-time signals");
  signal(40, SIG_IGN);
  CHECK_EQ(outcome(COMMAND("sh", "-c", "kill -40 $$")), 0);
  finish_loop(LOOP);
}

TEST(the_child_holds_none_of_our_descriptors_once_spawn_returns) {
  uv_process_options_t options = COMMAND("true");
  write_file("lock", "");
  for (int i = 0; i < 20; i++) {
    int lock = SYS(open("lock", O_RDONLY | O_CLOEXEC));
    SYS(flock(lock, LOCK_EX | LOCK_NB));
    CHECK_OK(uv_spawn(LOOP, &children[i], &options));
    SYS(close(lock));
  }
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  finish_loop(LOOP);
}

TEST(any_permutation_of_descriptors_arrives) {
  enum { FIRST = 3, FILES = 7 };
  needs_real_kernel("an emulator may keep descriptors of its own among the lowest");
  char* script = "for n in 3 4 5 6 7 8 9; do cat /proc/self/fd/$n; done >seen";
  uv_stdio_container_t stdio[FIRST + FILES] = {0};
  for (int i = 0; i < FILES; i++) {
    char name[] = {'a' + i, 0};
    write_file(name, name);
    SYS(dup2(SYS(open(name, O_RDONLY)), FIRST + i));
    SYS(fcntl(FIRST + i, F_SETFD, FD_CLOEXEC));
  }
  srand(1);
  for (int round = 0; round < 12; round++) {
    char expected[FILES + 1] = "";
    for (int i = 0; i < FILES; i++) {
      int choice = rand() % FILES;
      stdio[FIRST + i] = (uv_stdio_container_t){UV_INHERIT_FD, {.fd = FIRST + choice}};
      expected[i] = 'a' + choice;
    }
    uv_process_options_t options = COMMAND("sh", "-c", script);
    options.stdio = stdio;
    options.stdio_count = COUNT(stdio);
    CHECK_EQ(outcome(options), 0);
    CHECK_STR(read_file("seen"), expected);
  }
  finish_loop(LOOP);
}

TEST(the_search_passes_over_what_cannot_run) {
  char* environment[] = {"PATH=denied:denied/tool:missing::", NULL};
  uv_process_options_t options = COMMAND("tool", "4", "5");
  options.env = environment;
  SYS(mkdir("denied", 0700));
  CHECK_EQ(outcome(options), UV_ENOENT);
  write_file("denied/tool", "exit 1");
  CHECK_EQ(outcome(options), UV_EACCES);
  write_file("tool", "exit $1$2");
  SYS(chmod("tool", 0700));
  CHECK_EQ(outcome(options), 45);
  finish_loop(LOOP);
}

TEST(without_a_path_the_system_folders_are_searched) {
  uv_process_options_t options = COMMAND("sh", "-c", "exit 3");
  options.env = (char*[]){NULL};
  CHECK_EQ(outcome(options), 3);
  finish_loop(LOOP);
}

IMPROVEMENT(a_failure_is_reported_when_every_low_descriptor_is_replaced) {
  uv_stdio_container_t stdio[40];
  for (int i = 0; i < COUNT(stdio); i++)
    stdio[i] = (uv_stdio_container_t){UV_INHERIT_FD, {.fd = STDERR_FILENO}};
  uv_process_options_t options = COMMAND("./missing");
  options.stdio = stdio;
  options.stdio_count = COUNT(stdio);
  CHECK_EQ(outcome(options), UV_ENOENT);
  finish_loop(LOOP);
}

IMPROVEMENT(a_closed_descriptor_is_refused_though_spawn_reuses_its_number) {
  CHECK(LOOP != NULL);
  int closed = SYS(dup(STDERR_FILENO));
  SYS(close(closed));
  uv_stdio_container_t stdio = {UV_INHERIT_FD, {.fd = closed}};
  uv_process_options_t options = COMMAND("true");
  options.stdio = &stdio;
  options.stdio_count = 1;
  CHECK_EQ(outcome(options), UV_EBADF);
  finish_loop(LOOP);
}

IMPROVEMENT(bad_options_start_no_child) {
  uv_pipe_t pipe;
  uv_stdio_container_t stdio[2] = {{UV_CREATE_PIPE, {STREAM(&pipe)}}, {UV_CREATE_PIPE, {NULL}}};
  uv_process_options_t options = COMMAND("true");
  options.flags = 1 << 20;
  CHECK_EQ(outcome(options), UV_EINVAL);
  CHECK_EQ(outcome(COMMAND(NULL)), UV_EINVAL);
  CHECK_OK(uv_pipe_init(LOOP, &pipe, 0));
  options.flags = 0;
  options.stdio = stdio;
  options.stdio_count = COUNT(stdio);
  CHECK_EQ(outcome(options), UV_EINVAL);
  stdio[1] = stdio[0];
  CHECK_EQ(outcome(options), UV_EBUSY);
  CHECK_EQ(waitpid(-1, NULL, WNOHANG), -1);
  finish_loop(LOOP);
}

TEST(running_out_of_descriptors_is_an_error) {
  int last = -1;
  CHECK_EQ(outcome(COMMAND("true")), 0);
  limit_descriptors(32);
  for (int copy; (copy = dup(STDERR_FILENO)) >= 0;)
    last = copy;
  CHECK_EQ(outcome(COMMAND("true")), UV_EMFILE);
  for (int i = 0; i < 8; i++)
    SYS(close(last - i));
  CHECK_EQ(outcome(COMMAND("true")), 0);
  finish_loop(LOOP);
}

static void expect_own_status(uv_process_t* process, int64_t status, int signal) {
  CHECK_EQ(status, *(char*)process->data - '0');
  uv_close(HANDLE(process), NULL);
}

static void spawn_on_own_loop(void* digit) {
  uv_loop_t loop;
  uv_process_t process = {.data = digit};
  uv_process_options_t options = COMMAND("sh", "-c", "exit $0", digit);
  options.exit_cb = expect_own_status;
  CHECK_OK(uv_loop_init(&loop));
  for (int i = 0; i < 20; i++) {
    CHECK_OK(uv_spawn(&loop, &process, &options));
    CHECK_OK(uv_run(&loop, UV_RUN_DEFAULT));
  }
  finish_loop(&loop);
}

TEST(each_thread_gets_its_own_children) {
  char* digits[] = {"1", "2", "3", "4"};
  uv_thread_t threads[COUNT(digits)];
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_create(&threads[i], spawn_on_own_loop, digits[i]));
  for (int i = 0; i < COUNT(threads); i++)
    CHECK_OK(uv_thread_join(&threads[i]));
}
