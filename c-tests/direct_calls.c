/* System calls that skip libc have to behave as if they had not. */
#include "test.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>

static int wrapped_writes;

ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  wrapped_writes++;
  return syscall(SYS_pwrite64, fd, bytes, size, offset);
}

static void run_with(const char* setting) {
  needs_no_sanitizer("wraps every call");
  SYS(setenv("UVITE_DIRECT", setting, 1));
}

static int read_byte(int fd) {
  uv_fs_t request;
  uv_buf_t buffer = uv_buf_init((char[1]){0}, 1);
  return uv_fs_read(NULL, &request, fd, &buffer, 1, -1, NULL);
}

TEST(a_wrapper_sees_its_calls) {
  uv_fs_t request;
  uv_buf_t buffer = text_buffer("text");
  run_with("1");
  CHECK_EQ(uv_fs_write(NULL, &request, SYS(creat("file", 0600)), &buffer, 1, 0, NULL), 4);
  CHECK_EQ(wrapped_writes, 1);
}

TEST(a_working_directory_that_is_too_long_for_the_kernel_is_found) {
  char name[201] = {0};
  char path[3 * PATH_MAX];
  size_t size = sizeof path;
  needs_real_kernel("even libc's getcwd finds no such path there");
  run_with("1");
  memset(name, 'a', sizeof name - 1);
  for (int depth = 0; depth < 25; depth++) {
    SYS(mkdir(name, 0700));
    SYS(chdir(name));
  }
  CHECK_OK(uv_cwd(path, &size));
  CHECK_STR(path, getcwd(NULL, 0));
}

static int ends[2];

static void* read_for_ever(void* unused) {
  FAIL("the read gave %d", read_byte(ends[0]));
}

TEST(a_thread_is_cancelled_in_a_read_that_blocks) {
  pthread_t thread;
  void* result;
  run_with("1");
  SYS(pipe(ends));
  CHECK_OK(pthread_create(&thread, NULL, read_for_ever, NULL));
  wait_until_other_threads_sleep();
  CHECK_OK(pthread_cancel(thread));
  CHECK_OK(pthread_join(thread, &result));
  CHECK_PTR(result, PTHREAD_CANCELED);
}

static volatile int steps;

#ifdef __x86_64__

static void handle(int number, void (*handler)(int, siginfo_t*, void*)) {
  SYS(sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, 0));
}

static void* volatile callers_address;

static void unwind_and_step(int number, siginfo_t* info, void* context) {
  enum { TRAP_FLAG = 0x100 };
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  void* frames[64];
  registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (callers_address ? TRAP_FLAG : 0);
  /* The linker describes no frames for its own jumps through the table of imports. */
  if (!callers_address || memcmp((void*)registers[REG_RIP], "\xff\x25", 2) == 0)
    return;
  int depth = backtrace(frames, COUNT(frames));
  while (depth > 0 && frames[depth - 1] != callers_address)
    depth--;
  CHECK_GT(depth, 0);
  steps++;
}

__attribute__((noinline)) static int read_step_by_step(void) {
  callers_address = __builtin_return_address(0);
  handle(SIGTRAP, unwind_and_step);
  raise(SIGTRAP);
  int result = read_byte(INT_MAX);
  callers_address = NULL;
  return result;
}

static const char* volatile interrupted_object;

static void note_object_that_waits(int number, siginfo_t* info, void* context) {
  const greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  Dl_info object;
  if (registers[REG_RAX] == -EINTR && dladdr((void*)registers[REG_RIP], &object))
    interrupted_object = object.dli_fname;
}

static bool reads_through_libc(const char* setting) {
  struct timeval period = {.tv_usec = 10000};
  run_with(setting);
  SYS(pipe(ends));
  handle(SIGALRM, note_object_that_waits);
  SYS(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL));
  CHECK_EQ(read_byte(ends[0]), UV_EINTR);
  return strstr(interrupted_object, "libc.so") != NULL;
}

#else

static int read_step_by_step(void) {
  skip("only x86-64 has direct calls");
}

static bool reads_through_libc(const char* setting) {
  skip("only x86-64 has direct calls");
}

#endif

TEST(a_profiler_can_unwind_from_every_instruction_of_a_call) {
  run_with("1");
  CHECK_EQ(read_step_by_step(), UV_EBADF);
  CHECK_GT(steps, 50);
}

IMPROVEMENT(the_setting_turns_them_on) {
  CHECK(!reads_through_libc("1"));
}

TEST(the_setting_turns_them_off) {
  CHECK(reads_through_libc("0"));
}
