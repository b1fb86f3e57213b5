/* The remaining calls, to find any that is slower than stock. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

enum { ENTRIES = 1000, LOCKS_PER_BATCH = 1000 };

static void on_listing(uv_fs_t* request) {
  uv_dirent_t entry;
  int seen = 0;
  while (uv_fs_scandir_next(request, &entry) == 0)
    seen++;
  REQUIRE(seen == ENTRIES);
  uv_fs_req_cleanup(request);
  count(1);
  OK(uv_fs_scandir(uv_default_loop(), request, ".", 0, on_listing));
}

static void list_folder(long unused) {
  uv_fs_t request;
  (void)unused;
  for (int i = 0; i < ENTRIES; i++) {
    char name[32];
    snprintf(name, sizeof name, "file-%d", i);
    make_file(name, 0);
  }
  OK(uv_fs_scandir(uv_default_loop(), &request, ".", 0, on_listing));
  run_default_loop();
}

/* The copy is removed each time: some file systems flush one that is overwritten. */
static void on_copy(uv_fs_t* request) {
  OK(request->result);
  uv_fs_req_cleanup(request);
  OK(unlink("copy"));
  count(1);
  OK(uv_fs_copyfile(uv_default_loop(), request, "file", "copy", 0, on_copy));
}

static void copy_file(long size) {
  uv_fs_t request;
  make_file("file", size);
  OK(uv_fs_copyfile(uv_default_loop(), &request, "file", "copy", 0, on_copy));
  run_default_loop();
}

static const struct addrinfo tcp_over_ipv4 = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};

static void on_addresses(uv_getaddrinfo_t* request, int status, struct addrinfo* addresses) {
  OK(status);
  uv_freeaddrinfo(addresses);
  count_round_trip();
  OK(uv_getaddrinfo(uv_default_loop(), request, on_addresses, "localhost", NULL, &tcp_over_ipv4));
}

static void look_up(long unused) {
  uv_getaddrinfo_t request;
  (void)unused;
  OK(uv_getaddrinfo(uv_default_loop(), &request, on_addresses, "localhost", NULL, &tcp_over_ipv4));
  run_default_loop();
}

static void on_signal(uv_signal_t* handle, int number) {
  (void)handle;
  count_round_trip();
  OK(raise(number));
}

static void signals(long number) {
  uv_signal_t handle;
  OK(uv_signal_init(uv_default_loop(), &handle));
  OK(uv_signal_start(&handle, on_signal, number));
  OK(raise(number));
  run_default_loop();
}

/* An operation takes and releases a mutex, a read lock, a write lock and a semaphore. */
static void locks(long unused) {
  uv_mutex_t mutex;
  uv_rwlock_t rwlock;
  uv_sem_t semaphore;
  (void)unused;
  OK(uv_mutex_init(&mutex));
  OK(uv_rwlock_init(&rwlock));
  OK(uv_sem_init(&semaphore, 1));
  for (;;) {
    for (int i = 0; i < LOCKS_PER_BATCH; i++) {
      uv_mutex_lock(&mutex);
      uv_mutex_unlock(&mutex);
      uv_rwlock_rdlock(&rwlock);
      uv_rwlock_rdunlock(&rwlock);
      uv_rwlock_wrlock(&rwlock);
      uv_rwlock_wrunlock(&rwlock);
      uv_sem_wait(&semaphore);
      uv_sem_post(&semaphore);
    }
    count(LOCKS_PER_BATCH);
  }
}

/* An operation runs a command with this process's libuv loaded into it. */
static void run_with_library(char* command[]) {
  char* environment[] = {NULL, NULL};
  Dl_info library;
  REQUIRE(dladdr(dlsym(RTLD_DEFAULT, "uv_version"), &library) != 0);
  REQUIRE(access(library.dli_fname, R_OK) == 0);
  OK(asprintf(&environment[0], "LD_PRELOAD=%s", library.dli_fname));
  for (;;) {
    pid_t child;
    int status;
    REQUIRE(posix_spawn(&child, command[0], NULL, NULL, command, environment) == 0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    count(1);
  }
}

static void start_and_stop_watching(long unused) {
  uv_fs_event_t watcher;
  (void)unused;
  OK(uv_fs_event_init(uv_default_loop(), &watcher));
  for (;; count(1)) {
    OK(uv_fs_event_start(&watcher, NULL, ".", 0));
    OK(uv_fs_event_stop(&watcher));
  }
}

static void load_library(long unused) {
  (void)unused;
  run_with_library((char*[]){"/bin/true", NULL});
}

static void short_lives(long unused) {
  (void)unused;
  run_with_library((char*[]){"/proc/self/exe", ONE_JOB, NULL});
}

ROW("sweep/short-process", short_lives, 0)
ROW("sweep/scandir", list_folder, 0)
ROW("sweep/copyfile", copy_file, 256 * 1024)
ROW("sweep/getaddrinfo", look_up, 0)
ROW("sweep/signal", signals, SIGUSR1)
ROW("sweep/locks", locks, 0)
ROW("sweep/library-load", load_library, 0)
ROW("sweep/fs-event", start_and_stop_watching, 0)
