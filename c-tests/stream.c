/* Reading, writing and shutting down, on a pair of connected streams. */
#include "test.h"

#include <sys/mman.h>

enum { BIG = 8 << 20 };

static uv_pipe_t near_end;
static uv_pipe_t far_end;
static uv_stream_t* const near = STREAM(&near_end);
static uv_stream_t* const far = STREAM(&far_end);
static uv_write_t writes[3];
static uv_shutdown_t shutdown_request;
static char big[BIG];
static size_t received;

static void connect_ends(void) {
  signal(SIGPIPE, SIG_IGN);
  pipe_pair(&near_end, &far_end, 0);
  for (int i = 0; i < BIG; i++)
    big[i] = (char)(i % 251);
}

/* More than a socket holds, so the request stays queued. */
static void write_big(uv_write_t* request) {
  uv_buf_t buffer = uv_buf_init(big, BIG);
  CHECK_OK(uv_write(request, near, &buffer, 1, note_write));
}

static void check_against_big(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  if (count < 0) {
    note_read(stream, count, buffer);
    return;
  }
  CHECK_LE(received + count, BIG);
  CHECK_OK(memcmp(buffer->base, big + received, count));
  received += count;
}

TEST(a_write_goes_out_at_once_and_reports_later) {
  char text[8];
  uv_buf_t pieces[] = {text_buffer("ab"), text_buffer(""), text_buffer("c")};
  connect_ends();
  CHECK_OK(uv_write(&writes[0], near, pieces, COUNT(pieces), note_write));
  CHECK_OK(write_text(&writes[1], near, "d"));
  CHECK_OK(write_text(&writes[2], near, ""));
  CHECK_PTR(writes[0].handle, near);
  CHECK_EQ(uv_stream_get_write_queue_size(near), 0);
  CHECK_EQ(read(descriptor_of(far), text, sizeof text), 4);
  CHECK_OK(memcmp(text, "abcd", 4));
  CHECK_NOTES("");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("write:ok write:ok write:ok");
  finish_loop(LOOP);
}

TEST(shutdown_waits_for_queued_writes) {
  connect_ends();
  write_big(writes);
  CHECK_GT(uv_stream_get_write_queue_size(near), 0);
  CHECK_LT(uv_stream_get_write_queue_size(near), BIG);
  CHECK_OK(uv_shutdown(&shutdown_request, near, note_shutdown));
  CHECK(uv_is_readable(near) && !uv_is_writable(near));
  CHECK_EQ(write_text(&writes[1], near, "late"), UV_EPIPE);
  CHECK_EQ(uv_shutdown(&(uv_shutdown_t){0}, near, note_shutdown), UV_ENOTCONN);
  run_turns(3);
  CHECK_NOTES("");
  CHECK_OK(uv_read_start(far, alloc_static, check_against_big));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("write:ok shutdown:ok read:EOF");
  CHECK_EQ(received, BIG);
  CHECK_EQ(near->write_queue_size, 0);
  finish_loop(LOOP);
}

TEST(the_other_direction_works_after_end_of_file) {
  connect_ends();
  CHECK_OK(uv_shutdown(&shutdown_request, near, NULL));
  CHECK_OK(uv_read_start(far, alloc_static, note_read));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("read:EOF");
  CHECK(!uv_is_active(HANDLE(far)) && uv_is_writable(far));
  CHECK_OK(write_text(writes, far, "reply"));
  CHECK_OK(uv_read_start(near, alloc_static, note_read));
  RUN_UNTIL(noted("reply"));
  CHECK_NOTES("write:ok reply");
  finish_loop(LOOP);
}

TEST(more_buffers_than_one_system_call_takes) {
  enum { PIECES = 4096 };
  uv_buf_t pieces[PIECES];
  connect_ends();
  for (int i = 0; i < PIECES; i++)
    pieces[i] = uv_buf_init(big + i * (BIG / PIECES), BIG / PIECES);
  CHECK_OK(uv_write(writes, near, pieces, PIECES, note_write));
  memset(pieces, 0, sizeof pieces);
  CHECK_OK(uv_read_start(far, alloc_static, check_against_big));
  RUN_UNTIL(received == BIG && noted("write:ok"));
  finish_loop(LOOP);
}

TEST(a_long_run_of_empty_buffers_is_passed_over) {
  uv_buf_t pieces[3000] = {[2999] = text_buffer("end")};
  connect_ends();
  CHECK_OK(uv_write(writes, near, pieces, COUNT(pieces), note_write));
  CHECK_OK(uv_read_start(far, alloc_static, note_read));
  RUN_UNTIL(noted("end") && noted("write:ok"));
  finish_loop(LOOP);
}

IMPROVEMENT(a_write_that_ends_in_an_empty_buffer_is_complete_at_once) {
  uv_buf_t pieces[] = {text_buffer("a"), text_buffer("")};
  connect_ends();
  CHECK_OK(uv_write(writes, near, pieces, COUNT(pieces), note_write));
  uv_close(HANDLE(near), NULL);
  finish_loop(LOOP);
  CHECK_NOTES("write:ok");
}

TEST(try_write_takes_what_fits_and_never_overtakes) {
  connect_ends();
  uv_buf_t buffer = uv_buf_init(big, BIG);
  int taken = uv_try_write(near, &buffer, 1);
  CHECK_GT(taken, 0);
  CHECK_LT(taken, BIG);
  CHECK_EQ(uv_try_write(near, &buffer, 1), UV_EAGAIN);
  CHECK(!uv_loop_alive(LOOP));
  write_big(writes);
  CHECK_EQ(read(descriptor_of(far), big, BIG), taken);
  CHECK_EQ(uv_try_write(near, &buffer, 1), UV_EAGAIN);
  finish_loop(LOOP);
}

TEST(close_cancels_what_is_queued_before_its_own_callback) {
  connect_ends();
  CHECK_OK(write_text(&writes[0], near, "fits"));
  write_big(&writes[1]);
  CHECK_OK(write_text(&writes[2], near, "waits"));
  CHECK_OK(uv_shutdown(&shutdown_request, near, note_shutdown));
  uv_close(HANDLE(near), note_close);
  CHECK(!uv_is_readable(near) && !uv_is_writable(near));
  CHECK_NOTES("");
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("write:ok write:ECANCELED write:ECANCELED shutdown:ECANCELED close");
  CHECK_EQ(near->write_queue_size, 0);
  finish_loop(LOOP);
}

static void close_after_write(uv_write_t* request, int status) {
  uv_close(HANDLE(near), note_close);
}

static void note_check(uv_check_t* check) {
  note("check");
}

TEST(a_write_callback_that_closes_cancels_the_shutdown_at_once) {
  uv_check_t check;
  uv_buf_t buffer = text_buffer("x");
  connect_ends();
  CHECK_OK(uv_check_init(LOOP, &check));
  CHECK_OK(uv_check_start(&check, note_check));
  CHECK_OK(uv_write(writes, near, &buffer, 1, close_after_write));
  CHECK_OK(uv_shutdown(&shutdown_request, near, note_shutdown));
  run_turns(1);
  CHECK_NOTES("shutdown:ECANCELED check close");
  finish_loop(LOOP);
}

TEST(writes_fail_one_by_one_when_the_peer_has_gone) {
  connect_ends();
  write_big(&writes[0]);
  CHECK_OK(write_text(&writes[1], near, "waits"));
  uv_close(HANDLE(far), NULL);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("write:EPIPE write:EPIPE");
  CHECK_EQ(near->write_queue_size, 0);
  uv_buf_t buffer = text_buffer("x");
  CHECK_EQ(uv_try_write(near, &buffer, 1), UV_EPIPE);
  finish_loop(LOOP);
}

TEST(a_stream_with_no_descriptor_refuses_everything) {
  uv_buf_t buffer = text_buffer("x");
  CHECK_OK(uv_pipe_init(LOOP, &near_end, 0));
  CHECK(!uv_is_readable(near) && !uv_is_writable(near));
  CHECK_EQ(write_text(writes, near, "x"), UV_EBADF);
  CHECK_EQ(uv_try_write(near, &buffer, 1), UV_EBADF);
  CHECK_EQ(uv_read_start(near, alloc_static, note_read), UV_ENOTCONN);
  CHECK_EQ(uv_shutdown(&shutdown_request, near, note_shutdown), UV_ENOTCONN);
  CHECK_EQ(uv_stream_set_blocking(near, 1), UV_EBADF);
  CHECK_OK(uv_read_stop(near));
  CHECK(!uv_loop_alive(LOOP));
  finish_loop(LOOP);
}

TEST(read_start_checks_its_arguments_and_state) {
  connect_ends();
  CHECK_EQ(uv_read_start(NULL, alloc_static, note_read), UV_EINVAL);
  CHECK_EQ(uv_read_start(near, NULL, note_read), UV_EINVAL);
  CHECK_EQ(uv_read_start(near, alloc_static, NULL), UV_EINVAL);
  CHECK_OK(uv_read_start(near, alloc_static, note_read));
  CHECK(uv_is_active(HANDLE(near)));
  CHECK_EQ(uv_read_start(near, alloc_static, note_read), UV_EALREADY);
  uv_close(HANDLE(near), NULL);
  CHECK_EQ(uv_read_start(near, alloc_static, note_read), UV_EINVAL);
  CHECK_EQ(write_text(writes, near, "x"), UV_EBADF);
  finish_loop(LOOP);
}

static void alloc_two_bytes(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  CHECK_EQ(suggested, 65536);
  *buffer = uv_buf_init(big, 2);
}

static void read_and_stop(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  note_read(stream, count, buffer);
  CHECK_OK(uv_read_stop(stream));
}

static void read_and_close(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  note_read(stream, count, buffer);
  uv_close(HANDLE(stream), note_close);
}

TEST(a_read_callback_may_stop_or_close_with_data_left) {
  connect_ends();
  SYS(write(descriptor_of(far), "aabbcc", 6));
  CHECK_OK(uv_read_start(near, alloc_two_bytes, read_and_stop));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("aa");
  CHECK_OK(uv_read_start(near, alloc_two_bytes, read_and_close));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("bb close");
  finish_loop(LOOP);
}

TEST(data_sent_before_a_hang_up_is_read_to_its_end) {
  connect_ends();
  SYS(write(descriptor_of(far), "aabbc", 5));
  uv_close(HANDLE(far), NULL);
  CHECK_OK(uv_read_start(near, alloc_two_bytes, note_read));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("aa bb c read:EOF");
  finish_loop(LOOP);
}

static void alloc_nothing(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {}

TEST(an_empty_buffer_is_reported_and_loses_no_data) {
  connect_ends();
  SYS(write(descriptor_of(far), "kept", 4));
  CHECK_OK(uv_read_start(near, alloc_nothing, read_and_stop));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_OK(uv_read_start(near, alloc_static, read_and_stop));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("read:ENOBUFS kept");
  finish_loop(LOOP);
}

static int buffers_lent;

static void lend(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer) {
  alloc_two_bytes(handle, suggested, buffer);
  buffers_lent++;
}

static void take_back(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  buffers_lent -= buffer->base != NULL;
  received += count > 0 ? count : 0;
}

TEST(every_buffer_comes_back_and_a_fast_sender_does_not_hold_the_turn) {
  connect_ends();
  SYS(write(descriptor_of(far), big, 1000));
  CHECK_OK(uv_read_start(near, lend, take_back));
  run_turns(1);
  CHECK_LT(received, 1000);
  RUN_UNTIL(received == 1000);
  uv_close(HANDLE(far), NULL);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(buffers_lent, 0);
  finish_loop(LOOP);
}

static void write_again(uv_write_t* request, int status) {
  uv_buf_t buffer = text_buffer("x");
  char byte;
  if (uv_is_closing(HANDLE(near)))
    return;
  CHECK_OK(status);
  CHECK_OK(uv_write(request, near, &buffer, 1, write_again));
  CHECK_EQ(read(descriptor_of(far), &byte, 1), 1);
  received++;
}

TEST(a_chain_of_writes_does_not_hold_the_turn) {
  connect_ends();
  write_again(writes, 0);
  uv_run(LOOP, UV_RUN_ONCE);
  CHECK_LT(received, 100);
  RUN_UNTIL(received > 1000);
  finish_loop(LOOP);
}

static void drain(void* unused) {
  static char sink[1 << 16];
  for (size_t total = 0; total < BIG;)
    total += SYS(read(descriptor_of(far), sink, sizeof sink));
}

TEST(a_blocking_stream_writes_everything_before_it_returns) {
  uv_thread_t reader;
  connect_ends();
  CHECK_OK(uv_stream_set_blocking(near, 1));
  CHECK_OK(uv_stream_set_blocking(far, 1));
  CHECK_OK(uv_thread_create(&reader, drain, NULL));
  write_big(writes);
  CHECK_EQ(uv_stream_get_write_queue_size(near), 0);
  CHECK_OK(uv_thread_join(&reader));
  CHECK_NOTES("");
  CHECK_OK(uv_stream_set_blocking(near, 0));
  CHECK(fcntl(descriptor_of(near), F_GETFL) & O_NONBLOCK);
  finish_loop(LOOP);
  CHECK_NOTES("write:ok");
}

TEST(the_queue_size_counts_past_four_gibibytes) {
  size_t size = 5ul << 30;
  char* zeroes = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(zeroes != MAP_FAILED);
  uv_buf_t buffer = {.base = zeroes, .len = size};
  connect_ends();
  CHECK_OK(uv_write(writes, near, &buffer, 1, note_write));
  CHECK_GT(uv_stream_get_write_queue_size(near), size - BIG);
  finish_loop(LOOP);
  CHECK_NOTES("write:ECANCELED");
}
