/* File calls under container filters, on odd files, and at odd sizes. */
#include "support/test.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { LARGE = 300001 };
static uv_fs_t request;
static char written[LARGE];
static char received[LARGE + 1];

static void refuse(int call, int error) {
  needs_real_kernel("it installs a system call filter");
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {COUNT(rules), rules};
  SYS(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  SYS(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

static int make_large_file(const char* path) {
  for (int i = 0; i < LARGE; i++)
    written[i] = (char)(i % 251);
  int file = SYS(open(path, O_RDWR | O_CREAT, 0600));
  CHECK_EQ(write(file, written, LARGE), LARGE);
  return file;
}

static void check_large_contents(int file) {
  size_t total = 0;
  for (long count; (count = SYS(read(file, received + total, sizeof received - total))) > 0;)
    total += count;
  CHECK_EQ(total, LARGE);
  CHECK_OK(memcmp(received, written, LARGE));
}

static void check_copy(const char* new_path) {
  CHECK_OK(uv_fs_copyfile(NULL, &request, "large", new_path, 0, NULL));
  check_large_contents(SYS(open(new_path, O_RDONLY)));
}

TEST(stat_works_without_statx) {
  write_file("file", "four");
  SYS(symlink("file", "link"));
  CHECK_OK(uv_fs_stat(NULL, &request, "link", NULL));
  uv_stat_t expected = request.statbuf;
  expected.st_birthtim = expected.st_ctim;
  refuse(SYS_statx, EPERM);
  CHECK_EQ(uv_fs_stat(NULL, &request, "missing", NULL), UV_ENOENT);
  CHECK_OK(uv_fs_stat(NULL, &request, "link", NULL));
  CHECK_OK(memcmp(&request.statbuf, &expected, sizeof expected));
  CHECK_OK(uv_fs_fstat(NULL, &request, SYS(open("file", O_RDONLY)), NULL));
  CHECK_OK(memcmp(&request.statbuf, &expected, sizeof expected));
  CHECK_OK(uv_fs_lstat(NULL, &request, "link", NULL));
  CHECK(S_ISLNK(request.statbuf.st_mode));
}

IMPROVEMENT(copyfile_works_without_the_kernels_shortcuts) {
  make_large_file("large");
  refuse(SYS_copy_file_range, EPERM);
  check_copy("first");
  refuse(SYS_sendfile, ENOSYS);
  check_copy("second");
}

TEST(random_works_without_getrandom) {
  refuse(SYS_getrandom, ENOSYS);
  CHECK_OK(uv_random(NULL, NULL, received, LARGE, 0, NULL));
  CHECK_NE(memcmp(received + LARGE - 32, written, 32), 0);
}

/* libuv waits too, but refuses the FIFO that stands in for the device here. */
IMPROVEMENT(without_getrandom_it_first_waits_for_the_kernel_to_be_seeded) {
  enter_mount_namespace();
  SYS(mkfifo("random", 0600));
  SYS(mount("random", "/dev/random", NULL, MS_BIND, NULL));
  int fifo = SYS(open("random", O_RDWR | O_NONBLOCK));
  SYS(write(fifo, "x", 1));
  refuse(SYS_getrandom, ENOSYS);
  CHECK_OK(uv_random(NULL, NULL, received, 1, 0, NULL));
  CHECK_EQ(read(fifo, received, 1), -1);
}

IMPROVEMENT(a_copy_that_cannot_begin_leaves_the_destination) {
  write_file("precious", "kept");
  CHECK_EQ(uv_fs_copyfile(NULL, &request, ".", "precious", 0, NULL), UV_EISDIR);
  CHECK_STR(read_file("precious"), "kept");
  SYS(mkfifo("fifo", 0600));
  SYS(open("fifo", O_RDONLY | O_NONBLOCK));
  CHECK_EQ(uv_fs_copyfile(NULL, &request, "precious", "fifo", 0, NULL), UV_EINVAL);
  SYS(access("fifo", F_OK));
}

IMPROVEMENT(copyfile_reads_a_pipe_to_its_end) {
  int ends[2];
  SYS(pipe(ends));
  SYS(write(ends[1], "piped", 5));
  SYS(close(ends[1]));
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
  CHECK_OK(uv_fs_copyfile(NULL, &request, path, "copy", 0, NULL));
  CHECK_STR(read_file("copy"), "piped");
}

static void end_output(uv_fs_t* done) {
  uv_fs_req_cleanup(done);
  SYS(close(*(int*)done->data));
}

static void receive(void* socket) {
  check_large_contents(*(int*)socket);
}

TEST(sendfile_waits_for_a_full_socket) {
  int ends[2];
  CHECK_OK(uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, 0));
  SYS(setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int)));
  request.data = &ends[0];
  int file = make_large_file("large");
  CHECK_OK(uv_fs_sendfile(LOOP, &request, ends[0], file, 0, 2 * LARGE, end_output));
  uv_thread_t reader;
  CHECK_OK(uv_thread_create(&reader, receive, &ends[1]));
  finish_loop(LOOP);
  CHECK_OK(uv_thread_join(&reader));
  CHECK_EQ(request.result, LARGE);
}

IMPROVEMENT(write_goes_past_a_whole_call_of_empty_buffers) {
  static uv_buf_t buffers[3000];
  buffers[COUNT(buffers) - 1] = text_buffer("last");
  int file = SYS(creat("file", 0600));
  CHECK_EQ(uv_fs_write(NULL, &request, file, buffers, COUNT(buffers), 0, NULL), 4);
  CHECK_STR(read_file("file"), "last");
}

TEST(readlink_reads_the_longest_link) {
  memset(written, 'x', PATH_MAX - 1);
  if (symlink(written, "link") != 0)
    skip("this file system keeps only short links");
  CHECK_OK(uv_fs_readlink(NULL, &request, "link", NULL));
  CHECK_STR(request.ptr, written);
  uv_fs_req_cleanup(&request);
}

static void ignore_change(uv_fs_poll_t* handle, int status, const uv_stat_t* prev,
                          const uv_stat_t* curr) {}

static void mark_closed(uv_handle_t* handle) {
  *(bool*)handle->data = true;
}

TEST(a_loop_can_close_right_after_its_pollers_close_callback) {
  for (int i = 0; i < 200; i++) {
    uv_fs_poll_t poller;
    CHECK_OK(uv_fs_poll_init(LOOP, &poller));
    CHECK_OK(uv_fs_poll_start(&poller, ignore_change, ".", 1));
    bool is_closed = false;
    poller.data = &is_closed;
    uv_close(HANDLE(&poller), mark_closed);
    RUN_UNTIL(is_closed);
    CHECK_OK(uv_loop_close(LOOP));
  }
}

TEST(a_request_shows_its_descriptor_even_after_cleanup) {
  int input = make_large_file("large");
  int output = SYS(creat("copy", 0600));
  CHECK_OK(uv_fs_fstat(NULL, &request, input, NULL));
  uv_fs_req_cleanup(&request);
  CHECK_EQ(request.file, input);
  CHECK_EQ(uv_fs_sendfile(NULL, &request, output, input, 0, 1, NULL), 1);
  CHECK_EQ(request.file, output);
}
