/* Water marks and the pump. */
#include "test.h"

#include <pty.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <uvite.h>

enum { PERIOD = 251, CHUNK = PERIOD * 1024, CHUNKS = 100, TOTAL = CHUNK * CHUNKS };

/* What is written to `in` can be read from `out`. */
struct link {
  union uv_any_handle in;
  union uv_any_handle out;
};

enum kind { TCP, UNIX, FIFO, IPC, KINDS };

static struct link front;
static struct link back;
static uvite_pump_t pump;
static char pattern[CHUNK];
static int chunks_sent;
static size_t received;

#define PRODUCER (&front.in.stream)
#define SOURCE (&front.out.stream)
#define SINK (&back.in.stream)
#define CONSUMER (&back.out.stream)

static void open_pipe(uv_pipe_t* handle, int descriptor) {
  CHECK_OK(uv_pipe_init(LOOP, handle, 0));
  CHECK_OK(uv_pipe_open(handle, descriptor));
}

static void make_link(struct link* link, enum kind kind) {
  int ends[2];
  signal(SIGPIPE, SIG_IGN);
  if (kind == TCP) {
    tcp_pair(&link->in.tcp, &link->out.tcp);
  } else if (kind == FIFO) {
    SYS(pipe(ends));
    open_pipe(&link->in.pipe, ends[1]);
    open_pipe(&link->out.pipe, ends[0]);
  } else {
    pipe_pair(&link->in.pipe, &link->out.pipe, kind == IPC);
  }
}

static void free_write(uv_write_t* request, int status) {
  free(request);
}

static void write_chunk(uv_stream_t* stream, uv_write_cb callback) {
  uv_buf_t buffer = uv_buf_init(pattern, CHUNK);
  for (int i = pattern[1] ? CHUNK : 0; i < CHUNK; i++)
    pattern[i] = (char)(i % PERIOD);
  CHECK_OK(uv_write(malloc(sizeof(uv_write_t)), stream, &buffer, 1, callback));
  chunks_sent++;
}

static void close_after_last(uv_write_t* request, int status) {
  if (!uv_is_closing(HANDLE(request->handle)))
    uv_close(HANDLE(request->handle), NULL);
  free(request);
}

/* Writes TOTAL bytes as fast as the water marks allow, and then closes. */
static void produce(uv_stream_t* stream, int status) {
  while (status == 0 && chunks_sent < CHUNKS && !uvite_stream_is_full(stream))
    write_chunk(stream, chunks_sent == CHUNKS - 1 ? close_after_last : free_write);
  CHECK_LT(stream->write_queue_size, 3 * CHUNK);
}

static void start_producing(void) {
  chunks_sent = 0;
  received = 0;
  CHECK_OK(uvite_stream_set_water_marks(PRODUCER, 2 * CHUNK, CHUNK, produce));
  produce(PRODUCER, 0);
}

static void consume(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  if (count < 0) {
    note("read:%s", status_name(count));
    return;
  }
  CHECK_OK(memcmp(buffer->base, pattern + received % PERIOD, count));
  received += count;
}

static void note_drain(uv_stream_t* stream, int status) {
  CHECK(!uvite_stream_is_full(stream));
  CHECK(status < 0 || stream->write_queue_size <= CHUNK);
  note("drain:%s", status_name(status));
}

static void fill(uv_stream_t* stream) {
  CHECK_OK(uvite_stream_set_water_marks(stream, 4 * CHUNK, CHUNK, note_drain));
  while (!uvite_stream_is_full(stream)) {
    CHECK_LT(stream->write_queue_size, 4 * CHUNK);
    write_chunk(stream, free_write);
  }
  CHECK_GE(stream->write_queue_size, 4 * CHUNK);
}

TEST(a_full_stream_drains_once) {
  make_link(&back, UNIX);
  CHECK(!uvite_stream_is_full(SINK));
  CHECK_EQ(uvite_stream_set_water_marks(SINK, 5, 5, NULL), UV_EINVAL);
  fill(SINK);
  run_turns(3);
  CHECK_NOTES("");
  CHECK_OK(uv_read_start(CONSUMER, alloc_static, consume));
  RUN_UNTIL(received == (size_t)chunks_sent * CHUNK);
  finish_loop(LOOP);
  CHECK_NOTES("drain:ok");
}

TEST(a_full_stream_hears_of_errors_and_of_closing) {
  make_link(&front, UNIX);
  make_link(&back, UNIX);
  fill(PRODUCER);
  fill(SINK);
  uv_close(HANDLE(PRODUCER), note_close);
  CHECK_EQ(uvite_stream_set_water_marks(PRODUCER, 5, 0, NULL), UV_EINVAL);
  run_turns(1);
  CHECK_NOTES("drain:ECANCELED close");
  uv_close(HANDLE(CONSUMER), NULL);
  RUN_UNTIL(noted("drain"));
  finish_loop(LOOP);
  CHECK_NOTES("drain:EPIPE");
}

static void note_pump(uvite_pump_t* request, int status) {
  const char* side = request->failed == request->source ? ":source" : ":sink";
  note("pump:%s%s", status_name(status), request->failed ? side : "");
}

static void note_pump_and_close(uvite_pump_t* request, int status) {
  note_pump(request, status);
  uv_close(HANDLE(request->source), NULL);
  uv_close(HANDLE(request->sink), NULL);
}

static void start_pump(enum kind from, enum kind to, uvite_pump_cb callback) {
  make_link(&front, from);
  make_link(&back, to);
  CHECK_OK(uvite_pump_start(&pump, SOURCE, SINK, 0, callback));
}

static void run_until_stuck(void) {
  uint64_t before;
  do {
    before = pump.bytes;
    run_turns(20);
  } while (pump.bytes > before);
}

static void consume_all(void) {
  CHECK_OK(uv_read_start(CONSUMER, alloc_static, consume));
  RUN_UNTIL(noted("read:"));
  CHECK_NOTES("pump:ok read:EOF");
  CHECK_EQ(received, TOTAL);
}

TEST(any_stream_is_pumped_to_any_other_no_faster_than_it_is_read) {
  int descriptors = count_descriptors();
  for (int pair = 0; pair < KINDS * KINDS; pair++) {
    enum kind to = pair % KINDS;
    start_pump(pair / KINDS, to, to == FIFO ? note_pump_and_close : note_pump);
    start_producing();
    run_until_stuck();
    CHECK_LT(chunks_sent, CHUNKS);
    consume_all();
    CHECK_EQ(pump.bytes, TOTAL);
    finish_loop(LOOP);
  }
  CHECK_EQ(count_descriptors(), descriptors);
}

TEST(a_terminal_can_be_the_source) {
  int keyboard;
  int terminal;
  SYS(openpty(&keyboard, &terminal, NULL, NULL, NULL));
  CHECK_OK(uv_tty_init(LOOP, &front.out.tty, terminal, 1));
  make_link(&back, TCP);
  CHECK_OK(uvite_pump_start(&pump, SOURCE, SINK, 0, note_pump));
  CHECK_OK(uv_read_start(CONSUMER, alloc_static, note_read));
  SYS(write(keyboard, "typed\n", 6));
  RUN_UNTIL(noted("typed"));
  SYS(write(keyboard, "\4", 1));
  RUN_UNTIL(noted("read:"));
  CHECK_NOTES("typed\n pump:ok read:EOF");
  finish_loop(LOOP);
}

TEST(it_needs_no_spare_descriptors) {
  struct rlimit before;
  start_pump(TCP, TCP, note_pump);
  SYS(getrlimit(RLIMIT_NOFILE, &before));
  SYS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}));
  start_producing();
  consume_all();
  SYS(setrlimit(RLIMIT_NOFILE, &before));
  finish_loop(LOOP);
}

TEST(queued_writes_go_first) {
  start_pump(UNIX, UNIX, note_pump);
  for (int i = 0; i < 5; i++)
    write_chunk(SINK, free_write);
  start_producing();
  chunks_sent += 5;
  consume_all();
  finish_loop(LOOP);
}

TEST(urgent_data_is_not_taken_for_the_end) {
  char text[8] = "";
  start_pump(TCP, UNIX, note_pump);
  SYS(send(descriptor_of(PRODUCER), "ab!", 3, MSG_OOB));
  SYS(send(descriptor_of(PRODUCER), "cd", 2, 0));
  uv_close(HANDLE(PRODUCER), NULL);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("pump:ok");
  SYS(read(descriptor_of(CONSUMER), text, sizeof text - 1));
  CHECK_STR(text, "abcd");
  finish_loop(LOOP);
}

TEST(a_stopped_pump_loses_nothing) {
  start_pump(TCP, UNIX, note_pump);
  start_producing();
  run_until_stuck();
  CHECK_OK(uvite_pump_stop(&pump));
  CHECK_OK(uv_read_start(CONSUMER, alloc_static, consume));
  RUN_UNTIL(noted("pump"));
  CHECK_OK(uvite_pump_stop(&pump));
  CHECK_NOTES("pump:ECANCELED");
  CHECK_OK(uvite_pump_start(&pump, SOURCE, SINK, UVITE_PUMP_KEEP_OPEN, note_pump));
  RUN_UNTIL(received == TOTAL && noted("pump"));
  CHECK(uv_is_writable(SINK));
  run_turns(3);
  CHECK_NOTES("pump:ok");
  finish_loop(LOOP);
}

TEST(either_stream_may_be_closed_at_any_moment) {
  int descriptors = count_descriptors();
  for (int round = 0; round < 3 * 8; round++) {
    int which = round % 3;
    start_pump(UNIX, UNIX, note_pump);
    start_producing();
    run_turns(round / 3);
    if (which != 0)
      uv_close(HANDLE(SINK), note_close);
    if (which != 1)
      uv_close(HANDLE(SOURCE), note_close);
    run_turns(1);
    CHECK_NOTES(which == 2 ? "pump:ECANCELED close close" : "pump:ECANCELED close");
    finish_loop(LOOP);
  }
  CHECK_EQ(count_descriptors(), descriptors);
}

TEST(a_reset_of_the_source_is_reported_and_does_not_end_the_sink) {
  start_pump(TCP, TCP, note_pump);
  CHECK_OK(uv_tcp_close_reset(&front.in.tcp, NULL));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("pump:ECONNRESET:source");
  CHECK(uv_is_writable(SINK));
  finish_loop(LOOP);
}

TEST(a_sink_whose_reader_has_gone_is_reported) {
  start_pump(TCP, FIFO, note_pump);
  start_producing();
  run_until_stuck();
  uv_close(HANDLE(CONSUMER), NULL);
  RUN_UNTIL(noted("pump"));
  CHECK_NOTES("pump:EPIPE:sink");
  finish_loop(LOOP);
}

TEST(a_stream_pumped_to_itself_is_an_echo) {
  make_link(&front, TCP);
  CHECK_OK(uvite_pump_start(&pump, SOURCE, SOURCE, 0, note_pump));
  CHECK_OK(uv_read_start(PRODUCER, alloc_static, consume));
  for (int i = 0; i < CHUNKS; i++)
    write_chunk(PRODUCER, free_write);
  RUN_UNTIL(received == TOTAL);
  finish_loop(LOOP);
  CHECK_NOTES("pump:ECANCELED");
}

TEST(streams_that_are_unfit_or_taken_are_refused) {
  uvite_pump_t other;
  uv_tcp_t unconnected;
  start_pump(FIFO, FIFO, NULL);
  CHECK_OK(uv_tcp_init(LOOP, &unconnected));
  CHECK_EQ(uv_read_start(SOURCE, alloc_static, note_read), UV_EALREADY);
  CHECK_EQ(uvite_pump_start(&other, SOURCE, PRODUCER, 0, NULL), UV_EALREADY);
  CHECK_EQ(uvite_pump_start(&other, CONSUMER, SINK, 0, NULL), UV_EALREADY);
  CHECK_EQ(uvite_pump_start(&other, CONSUMER, SOURCE, 0, NULL), UV_EPIPE);
  CHECK_EQ(uvite_pump_start(&other, SINK, PRODUCER, 0, NULL), UV_ENOTCONN);
  CHECK_EQ(uvite_pump_start(&other, CONSUMER, STREAM(&unconnected), 0, NULL), UV_ENOTCONN);
  CHECK_EQ(uvite_pump_start(&other, CONSUMER, PRODUCER, 2, NULL), UV_EINVAL);
  finish_loop(LOOP);
}

TEST(many_stuck_pumps_share_few_pipes) {
  enum { PUMPS = 40 };
  static struct link links[PUMPS][2];
  static uvite_pump_t pumps[PUMPS];
  for (int i = 0; i < PUMPS; i++) {
    make_link(&links[i][0], UNIX);
    make_link(&links[i][1], FIFO);
    CHECK_OK(uvite_pump_start(&pumps[i], &links[i][0].out.stream, &links[i][1].in.stream, 0, NULL));
    write_chunk(&links[i][1].in.stream, free_write);
  }
  int descriptors = count_descriptors();
  run_turns(5);
  CHECK_EQ(count_descriptors(), descriptors);
  for (int i = 0; i < PUMPS; i++)
    write_chunk(&links[i][0].in.stream, free_write);
  run_turns(5);
  CHECK_EQ(count_descriptors(), descriptors + 2 * 16);
  finish_loop(LOOP);
}

static void pump_in_the_child(void) {
  CHECK(LOOP);
  int descriptors = count_descriptors();
  CHECK_OK(uv_loop_fork(LOOP));
  /* The idle pipe is the parent's. */
  CHECK_EQ(count_descriptors(), descriptors - 2);
  start_producing();
  consume_all();
  finish_loop(LOOP);
}

TEST(a_forked_child_pumps_through_a_pipe_of_its_own) {
  char byte;
  start_pump(UNIX, UNIX, note_pump);
  SYS(write(descriptor_of(PRODUCER), "x", 1));
  RUN_UNTIL(pump.bytes == 1);
  SYS(read(descriptor_of(CONSUMER), &byte, 1));
  /* The parent closes its streams meanwhile, or the child would never see the end. */
  if (fork() == 0) {
    pump_in_the_child();
    _exit(0);
  }
  finish_loop(LOOP);
  int status;
  SYS(wait(&status));
  CHECK_OK(status);
}
