/* uv_replace_allocator and uv_library_shutdown. */
#include "faults.h"

TEST(all_four_functions_are_needed) {
  CHECK_EQ(uv_replace_allocator(NULL, realloc, calloc, free), UV_EINVAL);
  CHECK_EQ(uv_replace_allocator(malloc, NULL, calloc, free), UV_EINVAL);
  CHECK_EQ(uv_replace_allocator(malloc, realloc, NULL, free), UV_EINVAL);
  CHECK_EQ(uv_replace_allocator(malloc, realloc, calloc, NULL), UV_EINVAL);
}

static void on_signal(uv_signal_t* handle, int number) {
  note("signal");
}

static void on_change(uv_fs_event_t* handle, const char* name, int events, int status) {
  note("change");
}

static void on_exit_of_child(uv_process_t* process, int64_t status, int signal) {
  note("exit");
}

static void on_address(uv_getaddrinfo_t* request, int status, struct addrinfo* list) {
  uv_freeaddrinfo(list);
}

TEST(nothing_is_outstanding_after_shutdown) {
  uv_signal_t signal;
  uv_fs_event_t watcher;
  uv_process_t child;
  uv_pipe_t ends[2];
  uv_write_t writing;
  uv_fs_t files[3];
  uv_getaddrinfo_t look_up;
  uv_buf_t buffers[9] = {text_buffer("x")};
  char* arguments[] = {"true", NULL};
  uv_process_options_t options = {.exit_cb = on_exit_of_child, .file = "true", .args = arguments};
  count_allocations();
  uv_setup_args(2, program_arguments);
  CHECK_OK(uv_signal_init(LOOP, &signal));
  CHECK_OK(uv_signal_start(&signal, on_signal, SIGUSR1));
  raise(SIGUSR1);
  CHECK_OK(uv_fs_event_init(LOOP, &watcher));
  CHECK_OK(uv_fs_event_start(&watcher, on_change, ".", 0));
  CHECK_OK(uv_spawn(LOOP, &child, &options));
  pipe_pair(&ends[0], &ends[1], 0);
  CHECK_OK(uv_write(&writing, STREAM(ends), buffers, COUNT(buffers), note_write));
  CHECK_OK(uv_fs_mkdtemp(LOOP, &files[0], "XXXXXX", uv_fs_req_cleanup));
  CHECK_OK(uv_fs_scandir(LOOP, &files[1], "..", 0, uv_fs_req_cleanup));
  CHECK_OK(uv_fs_realpath(LOOP, &files[2], ".", uv_fs_req_cleanup));
  CHECK_OK(uv_getaddrinfo(LOOP, &look_up, on_address, "127.0.0.1", NULL, NULL));
  RUN_UNTIL(noted("signal") && noted("change") && noted("exit"));
  finish_loop(LOOP);
  uv_library_shutdown();
  CHECK_GT(allocations, 0);
  CHECK_EQ(outstanding, 0);
}

TEST(shutdown_ends_the_workers_and_may_be_repeated) {
  uv_work_t work;
  needs_no_sanitizer("a sanitizer has threads of its own");
  int threads = count_threads();
  CHECK_OK(uv_queue_work(LOOP, &work, empty_job, NULL));
  finish_loop(LOOP);
  CHECK_GT(count_threads(), threads);
  uv_library_shutdown();
  uv_library_shutdown();
  /* A joined thread may stay listed for a moment. */
  while (count_threads() > threads)
    uv_sleep(1);
}

TEST(text_made_for_the_caller_comes_from_the_allocator) {
  char* text = NULL;
  count_allocations();
  CHECK_OK(uv_utf16_to_wtf8((uint16_t[]){'a'}, 1, &text, NULL));
  CHECK_EQ(outstanding, 1);
  counted_free(text);
}

TEST(running_out_of_memory_is_an_error) {
  uv_loop_t loop;
  uv_env_item_t* items;
  uv_cpu_info_t* cpus;
  int count;
  count_allocations();
  plan_fault(ALLOCATION, ENOMEM, 0, FROM_THEN_ON);
  CHECK_EQ(uv_loop_init(&loop), UV_ENOMEM);
  CHECK_PTR(uv_loop_new(), NULL);
  CHECK_PTR(uv_default_loop(), NULL);
  CHECK_EQ(uv_os_environ(&items, &count), UV_ENOMEM);
  CHECK_EQ(uv_cpu_info(&cpus, &count), UV_ENOMEM);
  cancel_fault();
  finish_loop(LOOP);
}
