/* File calls on cached files. The argument is how many are in flight. */
#include <stdio.h>
#include <unistd.h>

#include "files.h"

/* One chain of calls, each started by the callback of the one before. */
struct chain {
  uv_fs_t request;
  char path[32];
  uv_file fd;
  int64_t writes;
  char content[FILE_SIZE];
};

static long in_flight;

static struct chain* finished(uv_fs_t* request, ssize_t expected) {
  REQUIRE(request->result == expected);
  uv_fs_req_cleanup(request);
  return (struct chain*)request;
}

static void count_chain(void) {
  if (in_flight == 1)
    count_round_trip();
  else
    count(1);
}

static void run_chains(long size, void (*start)(struct chain*)) {
  struct chain* chains = zeroed(size, sizeof *chains);
  in_flight = size;
  for (long i = 0; i < size; i++) {
    snprintf(chains[i].path, sizeof chains[i].path, "file-%ld", i);
    make_file(chains[i].path, FILE_SIZE);
    start(&chains[i]);
  }
  run_default_loop();
}

static void start_open(struct chain* chain);

static void on_close(uv_fs_t* request) {
  count_chain();
  start_open(finished(request, 0));
}

static void on_read(uv_fs_t* request) {
  struct chain* chain = finished(request, FILE_SIZE);
  OK(uv_fs_close(uv_default_loop(), request, chain->fd, on_close));
}

static void on_fstat(uv_fs_t* request) {
  size_t size = request->statbuf.st_size;
  struct chain* chain = finished(request, 0);
  uv_buf_t buffer = uv_buf_init(chain->content, size);
  OK(uv_fs_read(uv_default_loop(), request, chain->fd, &buffer, 1, -1, on_read));
}

static void on_open(uv_fs_t* request) {
  uv_file fd = OK(request->result);
  finished(request, fd)->fd = fd;
  OK(uv_fs_fstat(uv_default_loop(), request, fd, on_fstat));
}

static void start_open(struct chain* chain) {
  OK(uv_fs_open(uv_default_loop(), &chain->request, chain->path, O_RDONLY, 0, on_open));
}

static void open_to_close(long size) {
  run_chains(size, start_open);
}

static void start_stat(struct chain* chain);

static void on_stat(uv_fs_t* request) {
  REQUIRE(request->statbuf.st_size == FILE_SIZE);
  count_chain();
  start_stat(finished(request, 0));
}

static void start_stat(struct chain* chain) {
  OK(uv_fs_stat(uv_default_loop(), &chain->request, chain->path, on_stat));
}

static void stats(long size) {
  run_chains(size, start_stat);
}

static void start_write(struct chain* chain);

static void on_write(uv_fs_t* request) {
  count_chain();
  start_write(finished(request, WRITE_SIZE));
}

static void start_write(struct chain* chain) {
  if (chain->writes == 0)
    chain->fd = OK(open(chain->path, O_WRONLY));
  uv_buf_t buffer = uv_buf_init(chain->content, WRITE_SIZE);
  int64_t offset = offset_of_write(chain->writes++);
  OK(uv_fs_write(uv_default_loop(), &chain->request, chain->fd, &buffer, 1, offset, on_write));
}

static void writes(long size) {
  run_chains(size, start_write);
}

static void slow_job(uv_work_t* job) {
  (void)job;
  uv_sleep(1000);
}

static void on_late_read(uv_fs_t* request) {
  finished(request, FILE_SIZE);
  finish_measuring(1);
}

static void read_behind_jobs(long job_count) {
  static struct chain chain;
  uv_work_t* jobs = zeroed(job_count, sizeof *jobs);
  uv_buf_t buffer = uv_buf_init(chain.content, FILE_SIZE);
  make_file("file", FILE_SIZE);
  chain.fd = OK(open("file", O_RDONLY));
  for (long i = 0; i < job_count; i++)
    OK(uv_queue_work(uv_default_loop(), &jobs[i], slow_job, NULL));
  start_measuring();
  OK(uv_fs_read(uv_default_loop(), &chain.request, chain.fd, &buffer, 1, 0, on_late_read));
  run_default_loop();
}

ROW("file/open-to-close", open_to_close, 1)
ROW("file/stat", stats, 1)
ROW("file/write", writes, 1)
ROW("file/in-flight/open-to-close", open_to_close, 32)
ROW("file/in-flight/stat", stats, 32)
ROW("file/in-flight/write", writes, 32)
ROW("file/behind-slow-jobs", read_behind_jobs, 4)
