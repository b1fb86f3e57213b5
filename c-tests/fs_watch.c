/* Watching files for events, and polling them. */
#include "test.h"

static uv_fs_event_t watchers[2];
static uv_fs_poll_t poller;

static void note_event(uv_fs_event_t* watcher, const char* name, int events, int status) {
  CHECK_OK(status);
  note("%s:%s%s", name ? name : "NULL", events & UV_RENAME ? "R" : "",
       events & UV_CHANGE ? "C" : "");
}

static void watch(int index, const char* path, uv_fs_event_cb callback, unsigned flags) {
  CHECK_OK(uv_fs_event_init(LOOP, &watchers[index]));
  CHECK_OK(uv_fs_event_start(&watchers[index], callback, path, flags));
}

static void touch(const char* path) {
  close(SYS(open(path, O_WRONLY | O_CREAT, 0600)));
}

static void append_to(const char* path) {
  int file = SYS(open(path, O_WRONLY | O_APPEND));
  SYS(write(file, "x", 1));
  close(file);
}

TEST(a_folder_reports_its_entries) {
  watch(0, ".", note_event, 0);
  touch("a");
  append_to("a");
  SYS(rename("a", "b"));
  SYS(chmod("b", 0700));
  SYS(unlink("b"));
  run_turns(1);
  CHECK_NOTES("a:R a:C a:R b:R b:C b:R");
  finish_loop(LOOP);
}

TEST(a_file_reports_its_own_name) {
  touch("file");
  watch(0, "./file", note_event, 0);
  append_to("file");
  SYS(rename("file", "moved"));
  run_turns(1);
  CHECK_NOTES("file:C file:R");
  finish_loop(LOOP);
}

TEST(subfolders_are_not_watched_by_default) {
  SYS(mkdir("sub", 0700));
  watch(0, ".", note_event, 0);
  touch("sub/file");
  run_turns(2);
  CHECK_NOTES("");
  finish_loop(LOOP);
}

TEST(two_watchers_of_one_path_stop_apart) {
  watch(0, ".", note_event, 0);
  watch(1, ".", note_event, 0);
  touch("both");
  run_turns(1);
  CHECK_OK(uv_fs_event_stop(&watchers[0]));
  touch("one");
  run_turns(1);
  CHECK_OK(uv_fs_event_stop(&watchers[1]));
  CHECK_OK(uv_fs_event_stop(&watchers[1]));
  touch("none");
  CHECK_OK(uv_fs_event_start(&watchers[0], note_event, ".", 0));
  touch("again");
  run_turns(1);
  CHECK_NOTES("both:R both:R one:R again:R");
  finish_loop(LOOP);
}

static void close_both(uv_fs_event_t* watcher, const char* name, int events, int status) {
  uv_close(HANDLE(&watchers[0]), note_close);
  uv_close(HANDLE(&watchers[1]), note_close);
  note_event(watcher, name, events, status);
}

TEST(a_callback_may_close_watchers_with_events_pending) {
  watch(0, ".", close_both, 0);
  watch(1, ".", close_both, 0);
  touch("a");
  touch("b");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("a:R close close");
  finish_loop(LOOP);
}

TEST(a_watchers_path_and_errors) {
  char path[8];
  size_t size = sizeof path;
  CHECK_OK(uv_fs_event_init(LOOP, watchers));
  CHECK_EQ(uv_fs_event_getpath(watchers, path, &size), UV_EINVAL);
  CHECK_EQ(uv_fs_event_start(watchers, note_event, "missing", 0), UV_ENOENT);
  CHECK_OK(uv_fs_event_start(watchers, note_event, "./.", 0));
  CHECK_EQ(uv_fs_event_start(watchers, note_event, ".", 0), UV_EINVAL);
  size = 3;
  CHECK_EQ(uv_fs_event_getpath(watchers, path, &size), UV_ENOBUFS);
  CHECK_EQ(size, 4);
  CHECK_OK(uv_fs_event_getpath(watchers, path, &size));
  CHECK_EQ(size, 3);
  CHECK_STR(path, "./.");
  finish_loop(LOOP);
}

static void ignore_event(uv_fs_event_t* watcher, const char* name, int events, int status) {}

IMPROVEMENT(an_overflow_is_reported_as_a_change_with_no_name) {
  int capacity = atoi(read_file("/proc/sys/fs/inotify/max_queued_events"));
  if (capacity > 200000)
    skip("the kernel's queue is too long to fill");
  SYS(mkdir("noisy", 0700));
  SYS(mkdir("quiet", 0700));
  int files[] = {SYS(creat("noisy/0", 0600)), SYS(creat("noisy/1", 0600))};
  watch(0, "noisy", ignore_event, 0);
  watch(1, "quiet", note_event, 0);
  for (int i = 0; i < capacity + 100; i++)
    SYS(pwrite(files[i % 2], "x", 1, 0));
  touch("quiet/dropped");
  RUN_UNTIL(noted("NULL:"));
  finish_loop(LOOP);
}

IMPROVEMENT(a_recursive_watcher_reports_relative_paths) {
  SYS(mkdir("sub", 0700));
  watch(0, ".", note_event, UV_FS_EVENT_RECURSIVE);
  touch("sub/file");
  RUN_UNTIL(noted("sub/file:R"));
  finish_loop(LOOP);
}

IMPROVEMENT(a_recursive_watcher_follows_folders_that_are_made_and_moved) {
  watch(0, ".", note_event, UV_FS_EVENT_RECURSIVE);
  SYS(mkdir("new", 0700));
  SYS(mkdir("new/deep", 0700));
  touch("new/deep/early");
  RUN_UNTIL(noted("new/deep/early:"));
  SYS(rename("new", "moved"));
  RUN_UNTIL(noted("moved:R"));
  touch("moved/deep/late");
  RUN_UNTIL(noted("moved/deep/late:"));
  CHECK(!noted("new/deep/late"));
  finish_loop(LOOP);
}

IMPROVEMENT(a_recursive_watcher_stays_inside_its_tree) {
  SYS(mkdir("tree", 0700));
  SYS(mkdir("tree/leaving", 0700));
  SYS(mkdir("tree/staying", 0700));
  SYS(mkdir("outside", 0700));
  SYS(symlink("../outside", "tree/link"));
  watch(0, "tree", note_event, UV_FS_EVENT_RECURSIVE);
  SYS(rename("tree/leaving", "left"));
  RUN_UNTIL(noted("leaving:R"));
  touch("outside/unseen");
  touch("left/unseen");
  touch("tree/staying/seen");
  RUN_UNTIL(noted("staying/seen:"));
  CHECK(!noted("unseen"));
  finish_loop(LOOP);
}

static void note_poll(uv_fs_poll_t* handle, int status, const uv_stat_t* before,
                      const uv_stat_t* after) {
  note("%s:%d>%d", status_name(status), (int)before->st_size, (int)after->st_size);
}

/* The file changes in one step, so that no poll sees it half written. */
static void replace_file(const char* text) {
  write_file(text, text);
  SYS(symlink(text, "pointer"));
  SYS(rename("pointer", "file"));
}

TEST(polling_reports_each_error_and_change_once) {
  CHECK_OK(uv_fs_poll_init(LOOP, &poller));
  CHECK_OK(uv_fs_poll_start(&poller, note_poll, "file", 1));
  RUN_UNTIL(noted("ENOENT"));
  run_for(10);
  replace_file("a");
  RUN_UNTIL(noted(">1"));
  run_for(10);
  replace_file("bb");
  RUN_UNTIL(noted(">2"));
  SYS(unlink("file"));
  RUN_UNTIL(noted("2>0"));
  CHECK_NOTES("ENOENT:0>0 ok:0>1 ok:1>2 ENOENT:2>0");
  finish_loop(LOOP);
}

TEST(a_pollers_path) {
  char path[8];
  size_t size = sizeof path;
  CHECK_OK(uv_fs_poll_init(LOOP, &poller));
  CHECK_EQ(uv_fs_poll_getpath(&poller, path, &size), UV_EINVAL);
  CHECK_OK(uv_fs_poll_start(&poller, note_poll, "first", 1000));
  CHECK_OK(uv_fs_poll_start(&poller, note_poll, "second", 1000));
  size = 5;
  CHECK_EQ(uv_fs_poll_getpath(&poller, path, &size), UV_ENOBUFS);
  CHECK_OK(uv_fs_poll_getpath(&poller, path, &size));
  CHECK_EQ(size, 5);
  CHECK_STR(path, "first");
  finish_loop(LOOP);
}

TEST(a_poller_may_be_restarted_and_freed_with_a_stat_under_way) {
  uv_fs_poll_t* handle = malloc(sizeof *handle);
  CHECK_OK(uv_fs_poll_init(LOOP, handle));
  for (int i = 0; i < 5; i++) {
    CHECK_OK(uv_fs_poll_start(handle, note_poll, "missing", 1));
    CHECK_OK(uv_fs_poll_stop(handle));
  }
  uv_close(HANDLE(handle), (uv_close_cb)free);
  finish_loop(LOOP);
  CHECK_NOTES("");
}

static void count_handle(uv_handle_t* handle, void* count) {
  ++*(int*)count;
}

TEST(an_unreferenced_poller_lets_the_loop_end_and_shows_as_one_handle) {
  int handles = 0;
  CHECK_OK(uv_fs_poll_init(LOOP, &poller));
  CHECK_OK(uv_fs_poll_start(&poller, note_poll, ".", 100000));
  uv_unref(HANDLE(&poller));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  uv_walk(LOOP, count_handle, &handles);
  CHECK_EQ(handles, 1);
  finish_loop(LOOP);
}
