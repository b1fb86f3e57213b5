/* A program may forbid itself system calls that libuv would not make for it any more. */
#include "test.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Enough for a loop to consider spinning, and direct system calls. */
enum { ROUNDS = 300 };

static int rounds;

static void forbid(unsigned call) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  needs_real_kernel("has no system call filters");
  needs_no_sanitizer("opens files of its own");
  SYS(unsetenv("UVITE_DIRECT"));
  CHECK(LOOP != NULL);
  SYS(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  SYS(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules}));
}

TEST(synchronous_file_calls_open_nothing) {
  uv_fs_t request;
  forbid(SYS_openat);
  for (int round = 0; round < ROUNDS; round++)
    CHECK_EQ(uv_fs_fstat(NULL, &request, INT_MAX, NULL), UV_EBADF);
}

static uv_sem_t answered;

static void answer(uv_async_t* async) {
  rounds++;
  uv_sem_post(&answered);
}

static void ask(void* async) {
  for (int round = 0; round < ROUNDS; round++) {
    CHECK_OK(uv_async_send(async));
    uv_sem_wait(&answered);
  }
}

TEST(a_loop_with_short_waits_opens_nothing) {
  uv_async_t async;
  uv_thread_t asker;
  forbid(SYS_openat);
  CHECK_OK(uv_sem_init(&answered, 0));
  CHECK_OK(uv_async_init(LOOP, &async, answer));
  CHECK_OK(uv_thread_create(&asker, ask, &async));
  RUN_UNTIL(rounds == ROUNDS);
  CHECK_OK(uv_thread_join(&asker));
}

static void work_again(uv_work_t* work, int status) {
  CHECK_OK(status);
  if (++rounds < ROUNDS)
    CHECK_OK(uv_queue_work(LOOP, work, empty_job, work_again));
}

TEST(the_pool_opens_nothing) {
  uv_work_t work;
  forbid(SYS_openat);
  work_again(&work, 0);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(rounds, ROUNDS);
}

static void nap(uv_work_t* work) {
  usleep(50);
}

TEST(workers_that_end_open_nothing) {
  static uv_work_t works[4 * ROUNDS];
  forbid(SYS_openat);
  for (int index = 0; index < COUNT(works); index++)
    CHECK_OK(uv_queue_work(LOOP, &works[index], nap, NULL));
  finish_loop(LOOP);
  uv_library_shutdown();
}

TEST(lone_jobs_set_no_affinity) {
  uv_work_t work;
  for (int round = 0; round < 4 * ROUNDS; round++) {
    if (round == 2 * ROUNDS)
      forbid(SYS_sched_setaffinity);
    CHECK_OK(uv_queue_work(LOOP, &work, nap, NULL));
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  }
}

TEST(listening_opens_nothing) {
  uv_tcp_t earlier, server;
  CHECK_OK(uv_tcp_init(LOOP, &earlier));
  forbid(SYS_openat);
  dial(SOCK_STREAM, listen_on_loopback(&server, note_connection));
  CHECK_NE(uv_run(LOOP, UV_RUN_ONCE), 0);
  CHECK_NOTES("connection:ok");
}
