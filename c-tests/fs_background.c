/* File requests happen in the background, whatever shortcuts are taken. */
#include "test.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum { PAGE = 4096 };

static uv_fs_t requests[4];

static void note_result(uv_fs_t* request) {
  note("%d:%zd", (int)(request - requests), request->result);
}

static ssize_t wait_for(uv_fs_t* request) {
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  take_notes();
  uv_fs_req_cleanup(request);
  return request->result;
}

static void occupy_worker(uv_work_t* work) {
  uv_sem_wait(work->data);
}

TEST(a_request_owns_copies_of_its_paths_and_buffer_list) {
  uv_sem_t gate;
  uv_work_t work = {.data = &gate};
  char from[] = "from";
  char to[] = "to";
  uv_buf_t buffer = text_buffer("abc");
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  CHECK_OK(uv_sem_init(&gate, 0));
  CHECK_OK(uv_queue_work(LOOP, &work, occupy_worker, NULL));
  CHECK_OK(uv_fs_write(LOOP, &requests[0], SYS(creat(from, 0600)), &buffer, 1, 0, note_result));
  CHECK_OK(uv_fs_rename(LOOP, &requests[1], from, to, note_result));
  from[0] = '?';
  to[0] = '?';
  buffer = uv_buf_init(NULL, 0);
  uv_sem_post(&gate);
  finish_loop(LOOP);
  CHECK_NOTES("0:3 1:0");
  CHECK_STR(requests[1].path, "from");
  CHECK_STR(read_file("to"), "abc");
  for (int i = 0; i < 2; i++) {
    uv_fs_req_cleanup(&requests[i]);
    CHECK(!requests[i].path && !requests[i].bufs && !requests[i].ptr);
  }
}

TEST(with_one_thread_nothing_overtakes_an_earlier_write) {
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  for (int round = 0; round < 100; round++) {
    char text[8] = "";
    uv_buf_t out = text_buffer("newer");
    uv_buf_t in = uv_buf_init(text, sizeof text);
    write_file("file", "old");
    int file = SYS(open("file", O_RDWR));
    SYS(unlink("file"));
    CHECK_OK(uv_fs_write(LOOP, &requests[0], file, &out, 1, 0, note_result));
    CHECK_OK(uv_fs_read(LOOP, &requests[1], file, &in, 1, 0, note_result));
    CHECK_OK(uv_fs_fstat(LOOP, &requests[2], file, note_result));
    CHECK_OK(uv_fs_close(LOOP, &requests[3], file, note_result));
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    CHECK_NOTES("0:5 1:5 2:0 3:0");
    CHECK_STR(text, "newer");
    CHECK_EQ(requests[2].statbuf.st_size, 5);
  }
  finish_loop(LOOP);
}

TEST(opening_and_reading_a_fifo_wait_for_the_writer) {
  char text[8];
  uv_buf_t buffer = uv_buf_init(text, sizeof text);
  SYS(mkfifo("fifo", 0600));
  CHECK_OK(uv_fs_open(LOOP, requests, "fifo", O_RDONLY, 0, note_result));
  run_for(40);
  CHECK_NOTES("");
  int writer = SYS(open("fifo", O_WRONLY));
  int reader = wait_for(requests);
  CHECK_OK(uv_fs_read(LOOP, requests, reader, &buffer, 1, -1, note_result));
  run_for(40);
  CHECK_NOTES("");
  SYS(write(writer, "hi", 2));
  CHECK_EQ(wait_for(requests), 2);
  finish_loop(LOOP);
}

static long own_page_faults(void) {
  struct rusage usage;
  SYS(getrusage(RUSAGE_THREAD, &usage));
  return usage.ru_minflt;
}

/* The thread that copies into fresh memory takes its page faults. */
TEST(a_big_cached_read_is_not_copied_on_the_loops_thread) {
  size_t size = 32 << 20;
  char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise(memory, size, MADV_NOHUGEPAGE);
  uv_buf_t buffer = uv_buf_init(memory, size);
  int file = SYS(open("file", O_RDWR | O_CREAT, 0600));
  SYS(ftruncate(file, size));
  for (int round = 0; round < 2; round++) {
    SYS(madvise(memory, size, MADV_DONTNEED));
    long before = own_page_faults();
    CHECK_OK(uv_fs_read(LOOP, requests, file, &buffer, 1, 0, note_result));
    CHECK_EQ(wait_for(requests), size);
    if (round > 0)
      CHECK_LT(own_page_faults() - before, size / getpagesize() / 10);
  }
  finish_loop(LOOP);
}

TEST(a_partly_cached_file_is_read_in_full) {
  static char content[64 * PAGE];
  static char copy[sizeof content];
  for (size_t i = 0; i < sizeof content; i++)
    content[i] = rand();
  int file = SYS(open("file", O_RDWR | O_CREAT, 0600));
  CHECK_EQ(write(file, content, sizeof content), sizeof content);
  SYS(fsync(file));
  CHECK_OK(posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM));

  for (int variant = 0; variant < 16; variant++) {
    bool from_position = variant & 1;
    int length = (variant & 2 ? 60 : 3) * PAGE + 7;
    int cached = (variant & 4 ? 2 : 1) * PAGE;
    bool scattered = variant & 8;
    CHECK_OK(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED));
    CHECK_EQ(pread(file, copy, cached, 0), cached);
    SYS(lseek(file, 100, SEEK_SET));
    memset(copy, 0, sizeof copy);
    uv_buf_t buffers[] = {uv_buf_init(copy, scattered ? 1000 : length),
                          uv_buf_init(copy + 1000, 5000), uv_buf_init(copy + 6000, length - 6000)};
    CHECK_OK(uv_fs_read(LOOP, requests, file, buffers, scattered ? 3 : 1, from_position ? -1 : 100,
                        note_result));
    CHECK_EQ(wait_for(requests), length);
    CHECK_OK(memcmp(copy, content + 100, length));
    CHECK_EQ(lseek(file, 0, SEEK_CUR), from_position ? 100 + length : 100);
  }
  finish_loop(LOOP);
}
