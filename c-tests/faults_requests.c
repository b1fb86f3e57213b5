/* Fault injection for the requests that run on the pool, and for the calls that need no loop. */

#include <netdb.h>

#include "faults.h"

/* ---- Files: a script of requests, each made in the callback of the one before. ---- */

/* Checks the result of the step before, and makes a request. Returns DONE after the last. */
typedef int (*script_t)(int step);
enum { DONE = 1 };

static script_t script;
static uv_fs_t fs;
static ssize_t result;
static int file = -1;
static uv_dir_t* folder;
static char text[PATH_MAX];

static void on_step(uv_fs_t* request);

static void tidy_up(void) {
  uv_fs_t closing;
  if (file >= 0)
    close(file);
  if (folder)
    CHECK_OK(uv_fs_closedir(NULL, &closing, folder, NULL));
}

static void take_step(void) {
  static int step;
  int status = goes_on(result) ? script(step++) : DONE;
  if (status == 0) {
    expect_callback(&fs, 0);
    return;
  }
  goes_on(status);
  finish();
  tidy_up();
}

static void on_step(uv_fs_t* request) {
  receive_callback(request);
  result = request->result;
  uv_fs_type type = result < 0 ? UV_FS_UNKNOWN : request->fs_type;
  if (type == UV_FS_OPEN || type == UV_FS_MKSTEMP)
    file = result;
  if (request->fs_type == UV_FS_CLOSE)
    file = -1;
  if (type == UV_FS_OPENDIR || type == UV_FS_CLOSEDIR)
    folder = request->ptr;
  if (type == UV_FS_READLINK)
    strcpy(text, request->ptr);
  if (type == UV_FS_STAT || type == UV_FS_FSTAT)
    result = request->statbuf.st_size;
  uv_fs_req_cleanup(request);
  take_step();
}

static int contents(int step) {
  uv_buf_t parts[5] = {text_buffer("ab"), text_buffer("cd"), text_buffer("ef")};
  uv_buf_t room[5] = {uv_buf_init(text, 3), uv_buf_init(text + 3, 100)};
  /* A write that meets an error half-way reports how far it came. */
  if (step >= 2 && step <= 5 && result < (step % 2 ? 2 : 6))
    return UV_EIO;
  if (step >= 10 && step <= 13) {
    CHECK_GT(result, 0);
    CHECK(memmem("abcdefababcdefab", 16, text, result));
  }
  switch (step) {
    case 0:
      return uv_fs_open(&scene, &fs, "file", O_RDWR | O_CREAT, 0644, on_step);
    case 1:
      return uv_fs_write(&scene, &fs, file, parts, 5, -1, on_step);
    case 2:
      return uv_fs_write(&scene, &fs, file, parts, 1, -1, on_step);
    case 3:
      return uv_fs_write(&scene, &fs, file, parts, 5, 8, on_step);
    case 4:
      return uv_fs_write(&scene, &fs, file, parts, 1, 14, on_step);
    case 5:
      return uv_fs_fsync(&scene, &fs, file, on_step);
    case 6:
      return uv_fs_fdatasync(&scene, &fs, file, on_step);
    case 7:
      return uv_fs_fstat(&scene, &fs, file, on_step);
    case 8:
      CHECK_EQ(result, 16);
      return uv_fs_ftruncate(&scene, &fs, file, 16, on_step);
    case 9:
      return uv_fs_read(&scene, &fs, file, room, 1, 0, on_step);
    case 10:
      return uv_fs_read(&scene, &fs, file, room, 5, 0, on_step);
    case 11:
      return uv_fs_read(&scene, &fs, file, room, 1, -1, on_step);
    case 12:
      return uv_fs_read(&scene, &fs, file, room, 5, -1, on_step);
    case 13:
      return uv_fs_close(&scene, &fs, file, on_step);
    default:
      return DONE;
  }
}

static int copies(int step) {
  switch (step) {
    case 0:
      return uv_fs_copyfile(&scene, &fs, "../ten", "copy", UV_FS_COPYFILE_FICLONE, on_step);
    case 1:
      return uv_fs_stat(&scene, &fs, "copy", on_step);
    case 2:
      CHECK_EQ(result, 10);
      return uv_fs_open(&scene, &fs, "copy", O_RDWR | O_APPEND, 0, on_step);
    case 3:
      return uv_fs_sendfile(&scene, &fs, file, file, 0, 10, on_step);
    default:
      CHECK_EQ(result, 10);
      return DONE;
  }
}

static int attributes(int step) {
  switch (step) {
    case 0:
      return uv_fs_mkstemp(&scene, &fs, "XXXXXX", on_step);
    case 1:
      return uv_fs_fchmod(&scene, &fs, file, 0600, on_step);
    case 2:
      return uv_fs_fchown(&scene, &fs, file, -1, -1, on_step);
    case 3:
      return uv_fs_futime(&scene, &fs, file, 1, 1, on_step);
    case 4:
      return uv_fs_chmod(&scene, &fs, ".", 0700, on_step);
    case 5:
      return uv_fs_chown(&scene, &fs, ".", -1, -1, on_step);
    case 6:
      return uv_fs_lchown(&scene, &fs, ".", -1, -1, on_step);
    case 7:
      return uv_fs_utime(&scene, &fs, ".", 1, 1, on_step);
    case 8:
      return uv_fs_lutime(&scene, &fs, ".", 1, 1, on_step);
    case 9:
      return uv_fs_access(&scene, &fs, ".", R_OK, on_step);
    case 10:
      return uv_fs_lstat(&scene, &fs, ".", on_step);
    case 11:
      return uv_fs_statfs(&scene, &fs, ".", on_step);
    default:
      return DONE;
  }
}

static int read_folder(void) {
  static uv_dirent_t entries[8];
  folder->dirents = entries;
  folder->nentries = COUNT(entries);
  return uv_fs_readdir(&scene, &fs, folder, on_step);
}

static int names(int step) {
  if (step == 4)
    CHECK_STR(text, "hard");
  if (step == 7 || step == 9)
    CHECK_EQ(result, 4);
  switch (step) {
    case 0:
      return uv_fs_mkdir(&scene, &fs, "folder", 0755, on_step);
    case 1:
      return uv_fs_link(&scene, &fs, "../ten", "hard", on_step);
    case 2:
      return uv_fs_symlink(&scene, &fs, "hard", "soft", 0, on_step);
    case 3:
      return uv_fs_readlink(&scene, &fs, "soft", on_step);
    case 4:
      return uv_fs_realpath(&scene, &fs, "soft", on_step);
    case 5:
      return uv_fs_mkdtemp(&scene, &fs, "XXXXXX", on_step);
    case 6:
      return uv_fs_scandir(&scene, &fs, ".", 0, on_step);
    case 7:
      return uv_fs_opendir(&scene, &fs, ".", on_step);
    case 8:
      return read_folder();
    case 9:
      return uv_fs_closedir(&scene, &fs, folder, on_step);
    case 10:
      return uv_fs_rename(&scene, &fs, "soft", "renamed", on_step);
    case 11:
      return uv_fs_unlink(&scene, &fs, "renamed", on_step);
    case 12:
      return uv_fs_rmdir(&scene, &fs, "folder", on_step);
    default:
      return DONE;
  }
}

static void survive_script(script_t chosen) {
  write_file("ten", "0123456789");
  script = chosen;
  survive_faults(take_step);
}

IMPROVEMENT(file_contents) {
  survive_script(contents);
}

IMPROVEMENT(file_copies) {
  survive_script(copies);
}

IMPROVEMENT(file_attributes) {
  survive_script(attributes);
}

IMPROVEMENT(file_names) {
  survive_script(names);
}

/* ---- Other jobs ---- */

static void on_random(uv_random_t* request, int status, void* bytes, size_t count) {
  ANSWER(request, status);
  CHECK_NE(((uint64_t*)bytes)[count / sizeof(uint64_t) - 1], 0);
  finish();
}

static void on_name(uv_getnameinfo_t* request, int status, const char* host, const char* service) {
  static uv_random_t random;
  static uint64_t bytes[4];
  ANSWER(request, status);
  CHECK_STR(host, "127.0.0.1");
  SUBMIT(&random, uv_random(&scene, &random, bytes, sizeof bytes, 0, on_random));
}

static void on_address(uv_getaddrinfo_t* request, int status, struct addrinfo* list) {
  static uv_getnameinfo_t reverse;
  struct sockaddr_in address = status == 0 ? *(struct sockaddr_in*)list->ai_addr : loopback(0);
  uv_freeaddrinfo(list);
  ANSWER(request, status);
  int flags = NI_NUMERICHOST | NI_NUMERICSERV;
  SUBMIT(&reverse, uv_getnameinfo(&scene, &reverse, on_name, ADDRESS(&address), flags));
}

static void look_up(void) {
  static uv_getaddrinfo_t forward;
  struct addrinfo hints = {.ai_flags = AI_NUMERICHOST};
  SUBMIT(&forward, uv_getaddrinfo(&scene, &forward, on_address, "127.0.0.1", "80", &hints));
}

IMPROVEMENT(look_ups_and_random) {
  survive_faults(look_up);
}

static uv_work_t jobs[64];

static void after_job(uv_work_t* job, int status) {
  static int done;
  receive_callback(job);
  CHECK_EQ(status, job->data ? UV_ECANCELED : 0);
  if (++done == COUNT(jobs))
    finish();
}

/* There are enough for the pool's queue to grow. */
static void queue_and_cancel(void) {
  for (int i = 0; i < COUNT(jobs); i++) {
    SUBMIT(&jobs[i], uv_queue_work(&scene, &jobs[i], empty_job, after_job));
    if (i % 4 == 0 && uv_cancel(REQ(&jobs[i])) == 0)
      jobs[i].data = "cancelled";
  }
}

IMPROVEMENT(work) {
  survive_faults(queue_and_cancel);
}

/* ---- Calls that need no loop ---- */

static void ask_the_system(void) {
  int count;
  uv_cpu_info_t* cpus;
  TRY(uv_cpu_info(&cpus, &count));
  uv_free_cpu_info(cpus, count);
  uv_interface_address_t* interfaces;
  TRY(uv_interface_addresses(&interfaces, &count));
  uv_free_interface_addresses(interfaces, count);
  uv_env_item_t* variables;
  TRY(uv_os_environ(&variables, &count));
  uv_os_free_environ(variables, count);
  uv_passwd_t user;
  TRY(uv_os_get_passwd2(&user, 0));
  uv_os_free_passwd(&user);
  uv_group_t group;
  TRY(uv_os_get_group(&group, 0));
  uv_os_free_group(&group);
  size_t size = sizeof text;
  TRY(uv_cwd(text, &size));
  TRY(uv_resident_set_memory(&size));
  CHECK_GT(uv_get_total_memory(), 0);
  CHECK_GT(uv_available_parallelism(), 0);
  CHECK(uv_setup_args(2, program_arguments));
  finish();
}

IMPROVEMENT(system_facts) {
  survive_faults(ask_the_system);
}
