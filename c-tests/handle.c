/* What all handles and requests share. */
#include "test.h"

#include <sys/mman.h>

static uv_timer_t timers[3];

static void never(uv_timer_t* timer) {
  FAIL("the timer fired");
}

static void init_timers(void) {
  for (int i = 0; i < COUNT(timers); i++)
    CHECK_OK(uv_timer_init(LOOP, &timers[i]));
}

static void note_index(uv_handle_t* handle) {
  note("%d", (int)((uv_timer_t*)handle - timers));
}

static void note_walked(uv_handle_t* handle, void* argument) {
  CHECK_PTR(argument, timers);
  note_index(handle);
}

TEST(references_are_a_flag_and_not_a_count) {
  init_timers();
  CHECK(uv_has_ref(HANDLE(timers)) && !uv_loop_alive(LOOP));
  CHECK_OK(uv_timer_start(timers, never, 100000, 0));
  uv_ref(HANDLE(timers));
  uv_unref(HANDLE(timers));
  CHECK(!uv_has_ref(HANDLE(timers)) && !uv_loop_alive(LOOP) && uv_is_active(HANDLE(timers)));
  uv_unref(HANDLE(timers));
  uv_ref(HANDLE(timers));
  CHECK(uv_has_ref(HANDLE(timers)) && uv_loop_alive(LOOP));
  finish_loop(LOOP);
}

static void close_the_last(uv_handle_t* handle) {
  note_index(handle);
  CHECK(uv_is_closing(handle) && !uv_is_active(handle));
  uv_close(HANDLE(&timers[2]), note_index);
}

TEST(close_callbacks_run_newest_first_and_a_nested_close_waits_a_turn) {
  init_timers();
  uv_unref(HANDLE(&timers[2]));
  CHECK(!uv_is_closing(HANDLE(timers)));
  uv_close(HANDLE(&timers[0]), note_index);
  uv_close(HANDLE(&timers[1]), close_the_last);
  CHECK(uv_is_closing(HANDLE(timers)));
  CHECK_NOTES("");
  CHECK_NE(uv_run(LOOP, UV_RUN_ONCE), 0);
  CHECK_NOTES("1 0");
  CHECK_OK(uv_run(LOOP, UV_RUN_ONCE));
  CHECK_NOTES("2");
  CHECK(uv_is_closing(HANDLE(timers)));
  finish_loop(LOOP);
}

static void add_a_handle(uv_handle_t* handle, void* added) {
  note_index(handle);
  if (handle == HANDLE(timers))
    CHECK_OK(uv_timer_init(LOOP, added));
}

TEST(walk_visits_users_handles_in_creation_order) {
  uv_timer_t added;
  init_timers();
  uv_close(HANDLE(&timers[1]), NULL);
  uv_walk(LOOP, note_walked, timers);
  CHECK_NOTES("0 1 2");
  run_turns(1);
  uv_walk(LOOP, add_a_handle, &added);
  CHECK_NOTES("0 2");
  finish_loop(LOOP);
}

static void check_new_handle(void* memory, uv_handle_type type, int status) {
  CHECK_OK(status);
  CHECK_EQ(uv_handle_get_type(memory), type);
  CHECK_PTR(uv_handle_get_loop(memory), LOOP);
  CHECK_PTR(uv_handle_get_data(memory), timers);
  CHECK_EQ(uv_is_active(memory), type == UV_ASYNC);
  CHECK(uv_has_ref(memory) && !uv_is_closing(memory));
  uv_close(memory, (uv_close_cb)free);
}

static void* dirty_handle(uv_handle_type type) {
  void* memory = memset(malloc(uv_handle_size(type)), 0xa5, uv_handle_size(type));
  uv_handle_set_data(memory, timers);
  return memory;
}

#define CHECK_INIT(type, init, ...)                                    \
  do {                                                                 \
    void* memory = dirty_handle(type);                                 \
    check_new_handle(memory, type, init(LOOP, memory, ##__VA_ARGS__)); \
  } while (0)

TEST(every_init_takes_dirty_memory_and_keeps_data) {
  int ends[2];
  SYS(pipe(ends));
  CHECK_INIT(UV_ASYNC, uv_async_init, NULL);
  CHECK_INIT(UV_CHECK, uv_check_init);
  CHECK_INIT(UV_FS_EVENT, uv_fs_event_init);
  CHECK_INIT(UV_FS_POLL, uv_fs_poll_init);
  CHECK_INIT(UV_IDLE, uv_idle_init);
  CHECK_INIT(UV_NAMED_PIPE, uv_pipe_init, 0);
  CHECK_INIT(UV_POLL, uv_poll_init, ends[0]);
  CHECK_INIT(UV_PREPARE, uv_prepare_init);
  CHECK_INIT(UV_SIGNAL, uv_signal_init);
  CHECK_INIT(UV_TCP, uv_tcp_init);
  CHECK_INIT(UV_TIMER, uv_timer_init);
  CHECK_INIT(UV_TTY, uv_tty_init, ends[1], 0);
  CHECK_INIT(UV_UDP, uv_udp_init);
  finish_loop(LOOP);
}

TEST(type_names) {
  for (int type = UV_ASYNC; type < UV_HANDLE_TYPE_MAX; type++)
    note("%s", uv_handle_type_name(type));
  CHECK_NOTES(
      "async check fs_event fs_poll handle idle pipe poll prepare process stream tcp "
      "timer tty udp signal file");
  for (int type = UV_REQ; type < UV_REQ_TYPE_MAX; type++)
    note("%s", uv_req_type_name(type));
  CHECK_NOTES("req connect write shutdown udp_send fs work getaddrinfo getnameinfo random");
  CHECK(!uv_handle_type_name(UV_UNKNOWN_HANDLE) && !uv_handle_type_name(UV_HANDLE_TYPE_MAX));
  CHECK(!uv_req_type_name(UV_UNKNOWN_REQ) && !uv_req_type_name(UV_REQ_TYPE_MAX));
}

TEST(a_request_takes_dirty_memory_and_keeps_data) {
  uv_work_t work;
  memset(&work, 0xa5, sizeof work);
  uv_req_set_data(REQ(&work), timers);
  CHECK_OK(uv_queue_work(LOOP, &work, empty_job, NULL));
  CHECK_EQ(uv_req_get_type(REQ(&work)), UV_WORK);
  finish_loop(LOOP);
  CHECK_PTR(uv_req_get_data(REQ(&work)), timers);
}

TEST(fileno_and_buffer_sizes_need_a_descriptor) {
  uv_tcp_t tcp;
  int value = 0;
  init_timers();
  CHECK_OK(uv_tcp_init(LOOP, &tcp));
  CHECK_EQ(uv_fileno(HANDLE(timers), &value), UV_EINVAL);
  CHECK_EQ(uv_fileno(HANDLE(&tcp), &value), UV_EBADF);
  CHECK_EQ(uv_send_buffer_size(HANDLE(timers), &value), UV_ENOTSUP);
  CHECK_EQ(uv_recv_buffer_size(HANDLE(&tcp), &value), UV_EBADF);
  CHECK_EQ(uv_recv_buffer_size(HANDLE(&tcp), NULL), UV_EINVAL);
  CHECK_EQ(uv_send_buffer_size(NULL, &value), UV_EINVAL);
  CHECK_OK(uv_tcp_open(&tcp, SYS(socket(AF_INET, SOCK_STREAM, 0))));
  int descriptor = descriptor_of(&tcp);
  uv_close(HANDLE(&tcp), NULL);
  CHECK(!is_open(descriptor));
  CHECK_EQ(uv_fileno(HANDLE(&tcp), &value), UV_EBADF);
  finish_loop(LOOP);
}

TEST(buffer_sizes_are_set_by_a_number_and_read_by_zero) {
  uv_udp_t udp;
  CHECK_OK(uv_udp_init_ex(LOOP, &udp, AF_INET));
  int send_size = 10000;
  int receive_size = 20000;
  CHECK_OK(uv_send_buffer_size(HANDLE(&udp), &send_size));
  CHECK_OK(uv_recv_buffer_size(HANDLE(&udp), &receive_size));
  send_size = 0;
  receive_size = 0;
  CHECK_OK(uv_send_buffer_size(HANDLE(&udp), &send_size));
  CHECK_OK(uv_recv_buffer_size(HANDLE(&udp), &receive_size));
  /* Linux doubles what it is given. */
  CHECK_EQ(send_size, 20000);
  CHECK_EQ(receive_size, 40000);
  finish_loop(LOOP);
}

static const char* printed(void (*print)(uv_loop_t*, FILE*), uv_loop_t* loop) {
  FILE* file = fopen("handles", "w");
  print(loop, file);
  fclose(file);
  return read_file("handles");
}

TEST(print_handles) {
  char active[64];
  char inactive[64];
  init_timers();
  CHECK_OK(uv_timer_start(timers, never, 100000, 0));
  uv_unref(HANDLE(&timers[1]));
  snprintf(active, sizeof active, "[RA-] timer    %p\n", (void*)&timers[0]);
  snprintf(inactive, sizeof inactive, "[---] timer    %p\n", (void*)&timers[1]);
  CHECK(strstr(printed(uv_print_all_handles, LOOP), active));
  CHECK(strstr(printed(uv_print_all_handles, NULL), inactive));
  CHECK(strstr(printed(uv_print_active_handles, LOOP), active));
  CHECK(!strstr(printed(uv_print_active_handles, LOOP), inactive));
  finish_loop(LOOP);
}

/* Below, each handle and request has a page of its own, which faults once it is given back. */

enum { PAGE = 4096, CROWD = 64 };
static uv_handle_t* crowd[CROWD];
static int given_back;

static void* new_page(void) {
  void* page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(page != MAP_FAILED);
  return page;
}

static void give_back(void* page) {
  SYS(mprotect(page, PAGE, PROT_NONE));
  given_back++;
}

static void close_the_crowd(void* called) {
  CHECK(!uv_is_closing(called));
  for (int i = 0; i < CROWD; i++)
    uv_close(crowd[i], (uv_close_cb)give_back);
}

static void after_stat(uv_fs_t* request) {
  uv_fs_req_cleanup(request);
  give_back(request);
}

static void after_work(uv_work_t* work, int status) {
  give_back(work);
}

static void start_crowd(void (*start)(void* handle)) {
  for (int i = 0; i < CROWD; i++) {
    crowd[i] = new_page();
    start(crowd[i]);
    CHECK_OK(uv_fs_stat(LOOP, new_page(), ".", after_stat));
    CHECK_OK(uv_queue_work(LOOP, new_page(), empty_job, after_work));
  }
}

static void check_crowd_is_left_alone(void) {
  uv_async_t late;
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(given_back, 3 * CROWD);
  CHECK_OK(uv_async_init(LOOP, &late, NULL));
  CHECK_OK(uv_async_send(&late));
  run_for(80);
  finish_loop(LOOP);
}

static void send_again_and_close(uv_async_t* async) {
  CHECK_OK(uv_async_send(async));
  close_the_crowd(async);
}

static void start_async(void* async) {
  CHECK_OK(uv_async_init(LOOP, async, send_again_and_close));
  CHECK_OK(uv_async_send(async));
}

static void start_timer(void* timer) {
  CHECK_OK(uv_timer_init(LOOP, timer));
  CHECK_OK(uv_timer_start(timer, (uv_timer_cb)close_the_crowd, rand() % 2 * 70, 1));
}

static void on_writable(uv_poll_t* poll, int status, int events) {
  close_the_crowd(poll);
}

static void start_poll(void* poll) {
  int ends[2];
  SYS(pipe(ends));
  CHECK_OK(uv_poll_init(LOOP, poll, ends[1]));
  CHECK_OK(uv_poll_start(poll, UV_WRITABLE, on_writable));
}

TEST(pending_asyncs_are_not_touched_after_close) {
  start_crowd(start_async);
  check_crowd_is_left_alone();
}

TEST(asyncs_closed_before_the_loop_saw_them_are_not_touched) {
  start_crowd(start_async);
  close_the_crowd(crowd[0]);
  check_crowd_is_left_alone();
}

TEST(due_timers_are_not_touched_after_close) {
  start_crowd(start_timer);
  check_crowd_is_left_alone();
}

TEST(ready_polls_are_not_touched_after_close) {
  start_crowd(start_poll);
  check_crowd_is_left_alone();
}
