/* Floors: the file rows again, with nothing but system calls. */
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

enum call { NONE, OPEN, FSTAT, READ, CLOSE, STAT, WRITE };

static void make_call(enum call call) {
  static char content[FILE_SIZE];
  static struct stat status;
  static int fd;
  static int64_t writes;
  if (call == OPEN)
    fd = OK(open("file", O_RDONLY));
  else if (call == FSTAT)
    OK(fstat(fd, &status));
  else if (call == READ)
    OK(read(fd, content, FILE_SIZE));
  else if (call == CLOSE)
    OK(close(fd));
  else if (call == STAT)
    OK(stat("file", &status));
  else {
    fd = writes == 0 ? OK(open("file", O_WRONLY)) : fd;
    OK(pwrite(fd, content, WRITE_SIZE, offset_of_write(writes++)));
  }
}

/* Starting with OPEN, an operation goes on to CLOSE. */
static void repeat(enum call first, void (*make)(enum call)) {
  enum call last = first == OPEN ? CLOSE : first;
  make_file("file", FILE_SIZE);
  for (;; count(1))
    for (enum call call = first; call <= last; call++)
      make(call);
}

static void directly(long first) {
  repeat(first, make_call);
}

/* All that passes between the two threads, on a cache line of its own. */
static struct {
  _Alignas(128) _Atomic enum call call;
} mailbox;

static void* serve(void* unused) {
  for (;;) {
    enum call call = mailbox.call;
    if (call != NONE) {
      make_call(call);
      atomic_store_explicit(&mailbox.call, NONE, memory_order_release);
    }
  }
  return unused;
}

static void hand_over(enum call call) {
  atomic_store_explicit(&mailbox.call, call, memory_order_release);
  while (mailbox.call != NONE)
    continue;
}

/* Any of these calls may wait for a disk, so libuv's API has another thread make it. */
static void on_another_thread(long first) {
  start_thread(serve, NULL);
  repeat(first, hand_over);
}

ROW("floor/file/open-to-close", directly, OPEN)
ROW("floor/file/stat", directly, STAT)
ROW("floor/file/write", directly, WRITE)
ROW("contract/file/open-to-close", on_another_thread, OPEN)
ROW("contract/file/stat", on_another_thread, STAT)
ROW("contract/file/write", on_another_thread, WRITE)
