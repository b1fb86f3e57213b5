/* UV_FS_EVENT_RECURSIVE, which stock libuv ignores on Linux. */
#include "support/test.h"

#include <dirent.h>
#include <sched.h>
#include <stdarg.h>

typedef struct {
  uv_fs_event_t handle;
  char** names;
  int count;
  int losses;
  int error;
  char failed[PATH_MAX];
} Watcher;

static Watcher one;
static Watcher other;

__attribute__((format(printf, 1, 2))) static const char* path_of(const char* format, ...) {
  static char paths[4][PATH_MAX];
  static int next;
  char* path = paths[next++ % COUNT(paths)];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, PATH_MAX, format, arguments);
  va_end(arguments);
  return path;
}

static void record(uv_fs_event_t* handle, const char* name, int events, int status) {
  Watcher* watcher = (Watcher*)handle;
  if (status < 0) {
    watcher->error = status;
    snprintf(watcher->failed, sizeof watcher->failed, "%s", name ? name : "");
  } else if (name == NULL) {
    watcher->losses++;
  } else {
    watcher->names = realloc(watcher->names, (watcher->count + 1) * sizeof(char*));
    watcher->names[watcher->count++] = strdup(name);
  }
}

static bool saw(const Watcher* watcher, const char* name) {
  for (int i = 0; i < watcher->count; i++)
    if (strcmp(watcher->names[i], name) == 0)
      return true;
  return false;
}

static void forget(Watcher* watcher) {
  while (watcher->count > 0)
    free(watcher->names[--watcher->count]);
}

static void watch(Watcher* watcher, const char* path) {
  CHECK_OK(uv_fs_event_init(LOOP, &watcher->handle));
  CHECK_OK(uv_fs_event_start(&watcher->handle, record, path, UV_FS_EVENT_RECURSIVE));
}

/* Runs until the events so far are read and no folder waits to be scanned. */
static void settle(void) {
  for (int quiet = 0; quiet < 3;) {
    uv_run(LOOP, UV_RUN_NOWAIT);
    quiet = uv_backend_timeout(LOOP) == 0 && uv_loop_alive(LOOP) ? 0 : quiet + 1;
  }
}

static void make_folders(const char* path) {
  for (const char* end = path; end != NULL;) {
    end = strchr(end + 1, '/');
    int length = end ? (int)(end - path) : (int)strlen(path);
    char part[PATH_MAX];
    snprintf(part, sizeof part, "%.*s", length, path);
    CHECK(mkdir(part, 0755) == 0 || errno == EEXIST);
  }
}

/* Whether a change to "top/name" is reported as that name. */
static bool hears(const char* name) {
  settle();
  forget(&one);
  write_file(path_of("top/%s", name), "x");
  settle();
  return saw(&one, name);
}

static int count_watches(void) {
  int count = 0;
  for (int descriptor = 0; descriptor < 64; descriptor++) {
    FILE* info = fopen(path_of("/proc/self/fdinfo/%d", descriptor), "r");
    char line[512];
    while (info != NULL && fgets(line, sizeof line, info))
      count += strncmp(line, "inotify wd:", 11) == 0;
    if (info != NULL)
      fclose(info);
  }
  return count;
}

IMPROVEMENT(reports_nothing_for_a_quiet_tree) {
  make_folders("top/a/b");
  write_file("top/a/b/old", "x");
  watch(&one, "top");
  settle();
  CHECK_EQ(one.count, 0);
  CHECK(hears("a/b/file"));
  finish_loop(LOOP);
}

IMPROVEMENT(reports_files_made_before_their_folder_is_watched) {
  make_folders("top");
  watch(&one, "top");
  make_folders("top/a/b/c");
  write_file("top/a/b/c/early", "x");
  settle();
  CHECK(saw(&one, "a") && saw(&one, "a/b") && saw(&one, "a/b/c") && saw(&one, "a/b/c/early"));
  CHECK(hears("a/b/c/late"));
  finish_loop(LOOP);
}

IMPROVEMENT(follows_folders_in_within_and_out) {
  make_folders("top/here");
  make_folders("outside/deep");
  write_file("outside/deep/brought", "x");
  watch(&one, "top");
  SYS(rename("outside", "top/in"));
  settle();
  CHECK(saw(&one, "in/deep/brought"));

  SYS(rename("top/in", "top/here/moved"));
  SYS(unlink("top/here/moved/deep/brought"));
  SYS(rename("top/here/moved", "top/again"));
  settle();
  CHECK(saw(&one, "here/moved/deep/brought"));
  CHECK(hears("again/deep/file"));

  forget(&one);
  SYS(rename("top/again", "gone"));
  write_file("gone/deep/file", "y");
  settle();
  CHECK_EQ(one.count, 1);
  CHECK(saw(&one, "again"));
  SYS(rmdir("top/here"));
  settle();
  CHECK_EQ(count_watches(), 1);
  CHECK_OK(one.error);
  finish_loop(LOOP);
}

IMPROVEMENT(follows_no_links_but_the_path_itself) {
  make_folders("top/a");
  make_folders("outside");
  SYS(symlink("../outside", "top/early"));
  SYS(symlink("top", "door"));
  watch(&one, "door");
  SYS(symlink("..", "top/a/circle"));
  CHECK(hears("a/file"));
  CHECK(!hears("early/file"));
  CHECK_EQ(count_watches(), 2);
  finish_loop(LOOP);
}

IMPROVEMENT(survives_a_change_of_working_directory) {
  make_folders("top");
  watch(&one, "top");
  SYS(chdir("top"));
  make_folders("new");
  settle();
  SYS(chdir(".."));
  CHECK(hears("new/file"));
  finish_loop(LOOP);
}

IMPROVEMENT(says_so_when_a_moved_root_hides_a_new_folder) {
  make_folders("top/old");
  watch(&one, "top");
  SYS(rename("top", "elsewhere"));
  write_file("elsewhere/old/file", "x");
  make_folders("elsewhere/new");
  settle();
  CHECK(saw(&one, "top") && saw(&one, "old/file"));
  CHECK_EQ(one.error, UV_ENOENT);
  CHECK_STR(one.failed, "new");
  finish_loop(LOOP);
}

IMPROVEMENT(overlapping_handles_share_watches) {
  make_folders("top/a/b");
  watch(&one, "top");
  watch(&other, "top/a");
  CHECK_EQ(count_watches(), 3);
  CHECK(hears("a/b/file") && saw(&other, "b/file"));
  CHECK_OK(uv_fs_event_stop(&other.handle));
  CHECK(hears("a/b/file"));
  CHECK_OK(uv_fs_event_stop(&one.handle));
  CHECK_EQ(count_watches(), 0);
  finish_loop(LOOP);
}

static void restart_once_scanning(uv_fs_event_t* handle, const char* name, int events, int status) {
  if (strchr(name, '/') == NULL)
    return;
  CHECK_OK(uv_fs_event_stop(handle));
  uv_close(HANDLE(&other), NULL);
  record(handle, name, events, status);
  CHECK_OK(uv_fs_event_start(handle, record, "top", UV_FS_EVENT_RECURSIVE));
}

IMPROVEMENT(callback_restarts_and_closes_in_mid_scan) {
  make_folders("top");
  CHECK_OK(uv_fs_event_init(LOOP, &one.handle));
  CHECK_OK(uv_fs_event_start(&one.handle, restart_once_scanning, "top", UV_FS_EVENT_RECURSIVE));
  watch(&other, "top");
  make_folders("top/a/b");
  make_folders("top/a/c");
  settle();
  CHECK_EQ(one.count, 1);
  CHECK(hears("a/b/file") && hears("a/c/file"));
  finish_loop(LOOP);
}

IMPROVEMENT(large_tree_loses_no_early_change) {
  enum { WIDTH = 70 };
  for (int i = 0; i < WIDTH * WIDTH; i++)
    make_folders(path_of("top/%d/%d", i / WIDTH, i % WIDTH));
  for (int i = 0; i < WIDTH; i++) {
    write_file(path_of("top/%d/1/changed", i), "x");
    write_file(path_of("top/%d/2/removed", i), "x");
    write_file(path_of("top/%d/3/untouched", i), "x");
  }
  /* Files are stamped by a clock that ticks up to 10 ms apart. */
  uv_sleep(30);
  watch(&one, "top");
  for (int i = 0; i < WIDTH; i++) {
    write_file(path_of("top/%d/0/made", i), "x");
    write_file(path_of("top/%d/1/changed", i), "y");
    SYS(unlink(path_of("top/%d/2/removed", i)));
  }
  settle();
  if (one.error == UV_ENOSPC)
    skip("too few inotify watches");
  for (int i = 0; i < WIDTH; i++) {
    CHECK(saw(&one, path_of("%d/0/made", i)) && saw(&one, path_of("%d/1/changed", i)));
    CHECK(saw(&one, path_of("%d/2/removed", i)) || saw(&one, path_of("%d/2", i)));
    CHECK(!saw(&one, path_of("%d/3/untouched", i)));
  }
  CHECK_EQ(count_watches(), 1 + WIDTH + WIDTH * WIDTH);
  finish_loop(LOOP);
}

IMPROVEMENT(finds_folders_made_while_the_queue_overflowed) {
  int limit = atoi(read_file("/proc/sys/fs/inotify/max_queued_events"));
  if (limit > 200000)
    skip("the queue is too long to fill");
  make_folders("top/old/deep");
  int files[] = {SYS(creat("top/0", 0600)), SYS(creat("top/1", 0600))};
  watch(&one, "top");
  for (int i = 0; i <= limit; i++)
    SYS(pwrite(files[i % 2], "x", 1, 0));
  make_folders("top/new");
  SYS(rename("top/old", "top/renamed"));
  RUN_UNTIL(one.losses > 0);
  CHECK(hears("new/file") && hears("renamed/deep/file"));
  CHECK(!saw(&one, "old/deep/file"));
  CHECK_EQ(count_watches(), 4);
  finish_loop(LOOP);
}

IMPROVEMENT(reports_running_out_of_watches) {
  make_folders("top/a");
  make_folders("big/a/b/c");
  /* A user namespace has a limit of its own. */
  int limit = unshare(CLONE_NEWUSER) ? -1 : open("/proc/sys/user/max_inotify_watches", O_WRONLY);
  if (limit < 0 || write(limit, "2", 1) != 1)
    skip("cannot lower the limit in a user namespace");
  CHECK_OK(uv_fs_event_init(LOOP, &other.handle));
  CHECK_EQ(uv_fs_event_start(&other.handle, record, "big", UV_FS_EVENT_RECURSIVE), UV_ENOSPC);
  CHECK(!uv_is_active(HANDLE(&other)));
  watch(&one, "top");
  SYS(rename("big", "top/a/big"));
  settle();
  CHECK_EQ(one.error, UV_ENOSPC);
  CHECK_STR(one.failed, "a/big");
  CHECK(uv_is_active(HANDLE(&one)));
  finish_loop(LOOP);
}

IMPROVEMENT(reports_an_unreadable_folder_and_watches_it_later) {
  SYS(chmod(".", 0777));
  if (geteuid() == 0 && (setgid(65534) != 0 || setuid(65534) != 0))
    skip("cannot give up root");
  make_folders("top/locked/deep");
  SYS(chmod("top/locked", 0));
  watch(&one, "top");
  settle();
  SYS(chmod("top/locked", 0700));
  CHECK_EQ(one.error, UV_EACCES);
  CHECK_STR(one.failed, "locked");
  CHECK(hears("locked/deep/file"));
  finish_loop(LOOP);
}

static void go_on_in_child(void) {
  CHECK_OK(uv_loop_fork(LOOP));
  CHECK(hears("a/b/child"));
  finish_loop(LOOP);
}

IMPROVEMENT(goes_on_in_both_processes_after_fork) {
  make_folders("top/a/b");
  watch(&one, "top");
  in_child(go_on_in_child);
  CHECK(hears("a/b/parent"));
  finish_loop(LOOP);
}

static const char* random_folder(unsigned* seed) {
  char path[16] = "";
  int length = 0;
  for (int depth = rand_r(seed) % 3; depth >= 0; depth--)
    length += sprintf(path + length, "/%c", 'a' + rand_r(seed) % 3);
  return path_of("%s%s", rand_r(seed) % 5 ? "top" : "out", path);
}

/* Checks that the folder and all below it are watched under their names, and counts them. */
static int check_watched(const char* prefix) {
  CHECK(hears(path_of("%sprobe", prefix)));
  CHECK_EQ(strcmp(one.names[0], one.names[one.count - 1]), 0);
  SYS(unlink(path_of("top/%sprobe", prefix)));
  int count = 1;
  for (char name = 'a'; name <= 'c'; name++) {
    char child[512];
    snprintf(child, sizeof child, "%s%c/", prefix, name);
    if (access(path_of("top/%s", child), F_OK) == 0)
      count += check_watched(child);
  }
  return count;
}

IMPROVEMENT(matches_the_disk_after_random_changes) {
  make_folders("top");
  make_folders("out");
  watch(&one, "top");
  unsigned seed = 1;
  for (int round = 0; round < 25; round++) {
    for (int i = 0; i < 60; i++) {
      const char* path = random_folder(&seed);
      const char* second = random_folder(&seed);
      int choice = rand_r(&seed) % 16;
      /* Many of these fail, and then change nothing. */
      if (choice < 4)
        mkdir(path, 0700);
      else if (choice < 7)
        rmdir(path);
      else if (choice < 12)
        rename(path, second);
      else if (choice < 15)
        renameat2(AT_FDCWD, path, AT_FDCWD, second, RENAME_EXCHANGE);
      else
        uv_run(LOOP, UV_RUN_NOWAIT);
    }
    int folders = check_watched("");
    CHECK_EQ(count_watches(), folders);
  }
  CHECK_OK(one.error);
  finish_loop(LOOP);
}
