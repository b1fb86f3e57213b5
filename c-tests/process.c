/* Child processes. */
#include "test.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static uv_process_t child;

static void note_exit(uv_process_t* process, int64_t status, int signal) {
  CHECK(!uv_is_active(HANDLE(process)));
  if (signal)
    note("signal:%d", signal);
  else
    note("exit:%d", (int)status);
  uv_close(HANDLE(process), NULL);
}

static uv_process_options_t shell(const char* script) {
  static char* arguments[] = {"sh", "-c", NULL, NULL};
  arguments[2] = (char*)script;
  return (uv_process_options_t){.exit_cb = note_exit, .file = "/bin/sh", .args = arguments};
}

static void run(uv_process_options_t options) {
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
}

static uv_stdio_container_t pipe_for(uv_pipe_t* pipe, int flags) {
  CHECK_OK(uv_pipe_init(LOOP, pipe, 0));
  return (uv_stdio_container_t){.flags = UV_CREATE_PIPE | flags, .data.stream = STREAM(pipe)};
}

static uv_stdio_container_t inherit(int descriptor) {
  return (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = descriptor};
}

TEST(exit_statuses_and_signals) {
  run(shell("exit 0"));
  run(shell("exit 255"));
  run(shell("kill -TERM $$"));
  CHECK_NOTES("exit:0 exit:255 signal:15");
  finish_loop(LOOP);
}

TEST(kill_reaches_a_child_until_it_has_exited) {
  uv_process_options_t options = shell("exec sleep 100");
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  CHECK(uv_is_active(HANDLE(&child)));
  CHECK_EQ(uv_process_get_pid(&child), child.pid);
  CHECK_OK(uv_kill(child.pid, 0));
  CHECK_EQ(uv_kill(child.pid, 1000), UV_EINVAL);
  CHECK_OK(uv_process_kill(&child, SIGKILL));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("signal:9");
  CHECK_EQ(uv_process_kill(&child, 0), UV_ESRCH);
  finish_loop(LOOP);
}

TEST(pipes_carry_input_and_output) {
  uv_pipe_t input;
  uv_pipe_t output;
  uv_write_t writing;
  uv_stdio_container_t stdio[] = {pipe_for(&input, UV_READABLE_PIPE),
                                  pipe_for(&output, UV_WRITABLE_PIPE)};
  uv_process_options_t options = shell("read line; printf '<%s>' \"$line\"");
  options.stdio = stdio;
  options.stdio_count = COUNT(stdio);
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  CHECK(uv_is_writable(STREAM(&input)) && !uv_is_readable(STREAM(&input)));
  CHECK(uv_is_readable(STREAM(&output)) && !uv_is_writable(STREAM(&output)));
  CHECK_OK(write_text(&writing, &input, "a line\n"));
  CHECK_OK(uv_read_start(STREAM(&output), alloc_static, note_read));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK(noted("<a line>") && noted("read:EOF") && noted("exit:0"));
  finish_loop(LOOP);
}

TEST(an_inherited_stream_is_blocking_in_the_child) {
  uv_pipe_t given;
  uv_pipe_t kept;
  pipe_pair(&given, &kept, 0);
  uv_stdio_container_t stdio[] = {{.flags = UV_IGNORE},
                                  {.flags = UV_INHERIT_STREAM, .data.stream = STREAM(&given)}};
  uv_process_options_t options = shell("printf hello");
  options.stdio = stdio;
  options.stdio_count = COUNT(stdio);
  run(options);
  CHECK(!(fcntl(descriptor_of(&given), F_GETFL) & O_NONBLOCK));
  CHECK_OK(uv_read_start(STREAM(&kept), alloc_static, note_read));
  RUN_UNTIL(noted("exit:0 hello"));
  finish_loop(LOOP);
}

TEST(descriptors_can_be_swapped_and_kept_in_place) {
  uv_stdio_container_t stdio[10] = {[7] = inherit(8), [8] = inherit(7), [9] = inherit(9)};
  const char* names[] = {"seven", "eight", "nine"};
  for (int i = 0; i < 3; i++)
    SYS(dup3(SYS(fcntl(SYS(creat(names[i], 0600)), F_DUPFD_CLOEXEC, 100)), 7 + i, O_CLOEXEC));
  uv_process_options_t options = shell("printf 7 >&7; printf 8 >&8; printf 9 >&9");
  options.stdio = stdio;
  options.stdio_count = COUNT(stdio);
  run(options);
  for (int i = 0; i < 3; i++)
    note("%s", read_file(names[i]));
  CHECK_NOTES("exit:0 8 7 9");
  CHECK_EQ(fcntl(9, F_GETFD), FD_CLOEXEC);
  finish_loop(LOOP);
}

TEST(ignored_standard_streams_are_the_null_device) {
  run(shell("for n in 0 1 2; do test /proc/$$/fd/$n -ef /dev/null || exit 1; done"));
  CHECK_NOTES("exit:0");
  finish_loop(LOOP);
}

TEST(disable_stdio_inheritance_hides_descriptors_from_children) {
  SYS(dup2(SYS(open("/dev/null", O_RDONLY)), 9));
  run(shell("test -e /proc/$$/fd/9"));
  uv_disable_stdio_inheritance();
  run(shell("test -e /proc/$$/fd/9"));
  CHECK_NOTES("exit:0 exit:1");
  finish_loop(LOOP);
}

TEST(the_program_is_found_through_the_childs_path_and_folder) {
  char* environment[] = {"PATH=/nonexistent:tools", "CODE=23", NULL};
  char** own_environment = environ;
  SYS(mkdir("home", 0700));
  SYS(mkdir("home/tools", 0700));
  write_file("home/tools/script", "exit $CODE\n");
  SYS(chmod("home/tools/script", 0700));
  uv_process_options_t options = {
      .exit_cb = note_exit, .args = (char*[]){"other", NULL}, .env = environment, .cwd = "home"};
  options.file = "script";
  run(options);
  options.file = "tools/script";
  run(options);
  CHECK_NOTES("exit:23 exit:23");
  CHECK(environ == own_environment && !getenv("CODE"));
  SYS(access("home", F_OK));
  finish_loop(LOOP);
}

TEST(the_environment_is_inherited_unless_one_is_given) {
  uv_process_options_t options = shell("exit ${CODE:-1}");
  setenv("CODE", "5", 1);
  run(options);
  options.env = (char*[]){NULL};
  run(options);
  CHECK_NOTES("exit:5 exit:1");
  finish_loop(LOOP);
}

TEST(the_child_starts_with_no_signal_blocked_or_ignored) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  SYS(sigprocmask(SIG_BLOCK, &blocked, NULL));
  signal(SIGPIPE, SIG_IGN);
  run(shell("kill -USR1 $$"));
  run(shell("kill -PIPE $$"));
  CHECK_NOTES("signal:10 signal:13");
  SYS(sigprocmask(SIG_BLOCK, NULL, &blocked));
  CHECK(sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, SIGUSR2));
  finish_loop(LOOP);
}

TEST(a_detached_child_leads_a_session) {
  uv_process_options_t options = shell("exec sleep 10");
  options.flags = UV_PROCESS_DETACHED | UV_PROCESS_WINDOWS_HIDE;
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  pid_t session = getsid(child.pid);
  CHECK_OK(uv_process_kill(&child, SIGKILL));
  CHECK_EQ(session, child.pid);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  finish_loop(LOOP);
}

static int failed_spawn(const char* file, const char* folder, uv_stdio_container_t last) {
  uv_stdio_container_t stdio[12] = {[11] = last};
  uv_process_options_t options = shell("");
  options.file = file;
  options.cwd = folder;
  options.stdio = stdio;
  options.stdio_count = COUNT(stdio);
  int error = uv_spawn(LOOP, &child, &options);
  CHECK(!uv_is_active(HANDLE(&child)));
  uv_close(HANDLE(&child), NULL);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(waitpid(-1, NULL, WNOHANG | __WALL), -1);
  return error;
}

TEST(spawn_returns_its_own_failures_and_leaves_nothing_behind) {
  uv_stdio_container_t none = {.flags = UV_IGNORE};
  uv_tcp_t tcp;
  uv_stdio_container_t not_a_pipe = {.flags = UV_CREATE_PIPE, .data.stream = STREAM(&tcp)};
  CHECK_OK(uv_tcp_init(LOOP, &tcp));
  write_file("plain", "");
  setenv("PATH", "/usr/bin:/bin", 1);
  CHECK_EQ(failed_spawn("./missing", NULL, none), UV_ENOENT);
  int before = count_descriptors();
  CHECK_EQ(failed_spawn("no-such-program-here", NULL, none), UV_ENOENT);
  CHECK_EQ(failed_spawn("", NULL, none), UV_ENOENT);
  CHECK_EQ(failed_spawn("./plain", NULL, none), UV_EACCES);
  CHECK_EQ(failed_spawn("/bin/sh", "missing", none), UV_ENOENT);
  CHECK_EQ(failed_spawn("/bin/sh", "plain", none), UV_ENOTDIR);
  CHECK_EQ(failed_spawn("/bin/sh", NULL, inherit(250)), UV_EBADF);
  CHECK_EQ(failed_spawn("/bin/sh", NULL, inherit(-1)), UV_EINVAL);
  CHECK_EQ(failed_spawn("/bin/sh", NULL, not_a_pipe), UV_EINVAL);
  CHECK_EQ(count_descriptors(), before);
  CHECK_NOTES("");
  finish_loop(LOOP);
}

TEST(the_pipes_of_a_program_that_was_not_found_reach_end_of_file) {
  uv_pipe_t output;
  CHECK_EQ(failed_spawn("./missing", NULL, pipe_for(&output, UV_WRITABLE_PIPE)), UV_ENOENT);
  CHECK_OK(uv_read_start(STREAM(&output), alloc_static, note_read));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("read:EOF");
  finish_loop(LOOP);
}

TEST(other_children_and_those_of_closed_handles_are_not_reaped) {
  uv_process_t abandoned;
  int status;
  pid_t foreign = SYS(fork());
  if (foreign == 0)
    _exit(3);
  uv_process_options_t options = shell("exit 4");
  CHECK_OK(uv_spawn(LOOP, &abandoned, &options));
  uv_close(HANDLE(&abandoned), NULL);
  run(shell("sleep 0.05"));
  CHECK_NOTES("exit:0");
  SYS(waitpid(foreign, &status, 0));
  CHECK_EQ(WEXITSTATUS(status), 3);
  SYS(waitpid(abandoned.pid, &status, 0));
  CHECK_EQ(WEXITSTATUS(status), 4);
  finish_loop(LOOP);
}

TEST(every_one_of_many_children_is_reported) {
  uv_process_t children[40];
  uv_process_options_t options = shell("exit 7");
  for (int i = 0; i < COUNT(children); i++)
    CHECK_OK(uv_spawn(LOOP, &children[i], &options));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(strlen(take_notes()) + 1, COUNT(children) * sizeof "exit:7");
  finish_loop(LOOP);
}

static void check_ids_of_worker(uv_work_t* work) {
  CHECK_EQ(syscall(SYS_geteuid) + syscall(SYS_getegid), 0);
}

static uv_process_options_t as_another_user(void) {
  uv_process_options_t options = shell("test \"$(id -u):$(id -G)\" = 65432:65431");
  setenv("PATH", "/usr/bin:/bin", 1);
  options.cwd = "/";
  options.flags = UV_PROCESS_SETUID | UV_PROCESS_SETGID;
  options.uid = 65432;
  options.gid = 65431;
  return options;
}

TEST(user_and_group_change_in_the_child_alone) {
  needs_root();
  uv_work_t work;
  for (int round = 0; round < 2; round++) {
    CHECK_OK(uv_queue_work(LOOP, &work, check_ids_of_worker, NULL));
    run(as_another_user());
  }
  CHECK_NOTES("exit:0 exit:0");
  CHECK_EQ(geteuid() + getegid(), 0);
  CHECK_EQ(prctl(PR_GET_DUMPABLE), 1);
  finish_loop(LOOP);
}

static void spawn_without_privilege(void) {
  uv_process_options_t options = as_another_user();
  if (geteuid() == 0)
    SYS(setuid(65000));
  CHECK_EQ(uv_spawn(LOOP, &child, &options), UV_EPERM);
  finish_loop(LOOP);
}

TEST(an_ordinary_user_cannot_change_user) {
  in_child(spawn_without_privilege);
}

static pid_t parent;
static atomic_bool handler_ran_in_child;
static atomic_bool done_spawning;

static void see_where_we_are(int number) {
  if (syscall(SYS_getpid) != parent)
    handler_ran_in_child = true;
}

static void signal_own_group(void* unused) {
  while (!done_spawning) {
    SYS(kill(-parent, SIGWINCH));
    SYS(kill(-parent, SIGRTMIN + 1));
    usleep(200);
  }
}

TEST(no_handler_of_the_parent_runs_in_memory_shared_with_the_child) {
  needs_real_kernel("an emulator never shares memory with a child");
  uv_thread_t thread;
  parent = getpid();
  /* The group holds only this process and its children. */
  SYS(setpgid(0, 0));
  signal(SIGWINCH, see_where_we_are);
  signal(SIGRTMIN + 1, see_where_we_are);
  CHECK_OK(uv_thread_create(&thread, signal_own_group, NULL));
  for (int round = 0; round < 300; round++)
    run(shell(""));
  done_spawning = true;
  CHECK_OK(uv_thread_join(&thread));
  CHECK(!handler_ran_in_child);
  finish_loop(LOOP);
}

/* Only the null signal is used, so a library that addresses the whole group does no harm. */
IMPROVEMENT(kill_is_refused_after_a_failed_spawn) {
  uv_process_options_t options = shell("");
  options.file = "./missing";
  CHECK_EQ(uv_spawn(LOOP, &child, &options), UV_ENOENT);
  CHECK_LT(uv_process_kill(&child, 0), 0);
  finish_loop(LOOP);
}

static long faults_while_writing(char* memory, size_t size) {
  struct rusage before;
  struct rusage after;
  SYS(getrusage(RUSAGE_THREAD, &before));
  for (size_t i = 0; i < size; i += 4096)
    ((volatile char*)memory)[i]++;
  SYS(getrusage(RUSAGE_THREAD, &after));
  return after.ru_minflt - before.ru_minflt;
}

/* A fork write-protects every page of the parent, and each then faults once. */
IMPROVEMENT(spawning_does_not_copy_the_parent) {
  needs_real_kernel("an emulator turns vfork into fork");
  needs_no_sanitizer("a sanitizer registers fork handlers");
  size_t size = 32 << 20;
  char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise(memory, size, MADV_NOHUGEPAGE);
  long pages = faults_while_writing(memory, size);
  run(shell(""));
  CHECK_LT(faults_while_writing(memory, size), pages / 10);
  finish_loop(LOOP);
}
