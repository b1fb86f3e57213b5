/* Fork handlers during uv_spawn. They are an area of their own, since a program that so much as
   imports pthread_atfork is spawned from in another way. */
#include "test.h"

#include <pthread.h>

static void before_fork(void) {
  note("before");
}

static void in_parent(void) {
  note("parent");
}

static void in_new_child(void) {
  note("child");
  CHECK_OK(uv_loop_fork(LOOP));
  umask(027);
}

static void note_exit(uv_process_t* process, int64_t status, int signal) {
  note("exit:%d", (int)status | signal);
}

/* uvloop's preexec_fn depends on this. */
TEST(the_child_handler_runs_in_a_private_copy_of_memory) {
  uv_process_t child;
  char* arguments[] = {"/bin/sh", "-c", "test $(umask) = 0027", NULL};
  uv_process_options_t options = {.exit_cb = note_exit, .file = arguments[0], .args = arguments};
  umask(022);
  CHECK_OK(pthread_atfork(before_fork, in_parent, in_new_child));
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("before parent exit:0");
  finish_loop(LOOP);
}
