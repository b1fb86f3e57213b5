/* Starting /bin/true and waiting for it. The argument is the parent's size in MiB. */
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static char* command[] = {"/bin/true", NULL};
/* Volatile, or the compiler would drop memory that nobody reads. */
static char* volatile ballast;

static void start_child(void);

static void on_child_exit(uv_process_t* child, int64_t status, int signal_number) {
  REQUIRE(status == 0 && signal_number == 0);
  uv_close((uv_handle_t*)child, free_handle);
  count(1);
  start_child();
}

static void start_child(void) {
  uv_process_options_t options = {.file = command[0], .args = command, .exit_cb = on_child_exit};
  OK(uv_spawn(uv_default_loop(), zeroed(1, sizeof(uv_process_t)), &options));
}

static void spawn(long mebibytes) {
  ballast = zeroed(mebibytes, 1 << 20);
  memset(ballast, 1, mebibytes << 20);
  start_child();
  run_default_loop();
}

static void bare_spawn(long unused) {
  (void)unused;
  for (;;) {
    pid_t child;
    REQUIRE(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    OK(waitpid(child, NULL, 0));
    count(1);
  }
}

ROW("spawn/small", spawn, 1)
ROW("spawn/500MiB", spawn, 500)
ROW("floor/spawn", bare_spawn, 0)
