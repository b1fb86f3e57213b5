/* bench ROW [SECONDS] runs one row; with no arguments it lists them. */
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench.h"

enum { MAX_ROWS = 256 };

static struct row {
  const char* name;
  row_function run;
  long argument;
} rows[MAX_ROWS];
static size_t row_count;
static char scratch[PATH_MAX];

void add_row(const char* name, row_function run, long argument) {
  REQUIRE(row_count < MAX_ROWS);
  rows[row_count++] = (struct row){name, run, argument};
}

static int remove_entry(const char* path, const struct stat* status, int kind, struct FTW* walk) {
  (void)status;
  (void)kind;
  (void)walk;
  return remove(path);
}

void leave(int status) {
  fflush(stdout);
  /* A loop shows the witness which library this is, even if the row needed none. */
  if (status == 0)
    new_loop();
  nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  _exit(status);
}

void fail(const char* what, long result) {
  fprintf(stderr, "bench: %s failed (result %ld, errno %d)\n", what, result, errno);
  leave(1);
}

static void prepare_process(void) {
  struct rlimit descriptors;
  OK(getrlimit(RLIMIT_NOFILE, &descriptors));
  descriptors.rlim_cur = descriptors.rlim_max;
  OK(setrlimit(RLIMIT_NOFILE, &descriptors));
  signal(SIGPIPE, SIG_IGN);
  /* Children are to be the same whichever library started them. */
  unsetenv("LD_PRELOAD");

  size_t size = sizeof scratch / 2;
  OK(uv_os_tmpdir(scratch, &size));
  strcat(scratch, "/bench-XXXXXX");
  if (mkdtemp(scratch) == NULL) {
    perror(scratch);
    exit(1);
  }
  OK(chdir(scratch));
}

static int do_one_job(void) {
  uv_fs_t request;
  OK(uv_fs_stat(uv_default_loop(), &request, "/", uv_fs_req_cleanup));
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

int main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[1], ONE_JOB) == 0)
    return do_one_job();
  for (size_t i = 0; i < row_count; i++) {
    if (argc == 1) {
      puts(rows[i].name);
    } else if (strcmp(argv[1], rows[i].name) == 0) {
      prepare_process();
      set_duration(argc > 2 ? atof(argv[2]) : 0.3);
      rows[i].run(rows[i].argument);
      fail("keeping the row running", 0);
    }
  }
  if (argc == 1)
    return 0;
  fprintf(stderr, "bench: no row is named %s; run it with no arguments for a list\n", argv[1]);
  return 2;
}
