/* Each client connects, sends messages with pauses between them, checks the echo, and starts again.
 *
 * What it sends is a stretch of one block of random bytes. Each byte that comes back is compared
 * with that, and at the end the checksums of all that was sent and received must agree. */

#include "soak.h"

enum {
  MOST_MESSAGES = 20,
  LONGEST_MESSAGE = 2000,
  LONGEST_PAUSE_MS = 2000,
  SLOW_READERS_MESSAGE = 512 << 10,
  SLOW_READERS_PAUSE_MS = 100,
  STARTING_POINTS = 1 << 16,
};

typedef struct {
  uv_tcp_t tcp;
  uv_timer_t pause;
  uv_connect_t connect;
  uv_write_t write;
  uv_shutdown_t shutdown;
  struct life {
    enum { ORDINARY, SLOW, RESETTING, DOOMED } habit;
    const char* bytes;
    int messages_left;
    bool is_writing;
    size_t sent;
    size_t received;
    uint64_t sent_checksum;
    uint64_t received_checksum;
  } life;
} client_t;

static client_t clients[CONNECTIONS];
static char block[STARTING_POINTS + SLOW_READERS_MESSAGE];
static const struct sockaddr_in* servers;
static uint64_t lives[DOOMED + 1];
static uint64_t bytes_echoed;

static void begin_life(uv_timer_t* timer);
static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer);

static void add_to_checksum(uint64_t* checksum, const char* bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    *checksum = *checksum * 31 + (uint8_t)bytes[i] + 1;
}

static void on_closed(uv_handle_t* tcp) {
  client_t* client = (client_t*)tcp;
  CHECK(!client->life.is_writing);
  lives[client->life.habit]++;
  begin_life(&client->pause);
}

static void on_shut_down(uv_shutdown_t* shutdown, int status) {
  CHECK_OK(status);
}

static void on_written(uv_write_t* write, int status);

static void send_next(uv_timer_t* timer) {
  client_t* client = timer->data;
  struct life* life = &client->life;
  bool is_last = --life->messages_left == 0 || is_ending;
  size_t length = life->habit == SLOW ? SLOW_READERS_MESSAGE : 1 + random_below(LONGEST_MESSAGE);
  char* start = (char*)life->bytes + life->sent;
  uv_buf_t halves[] = {uv_buf_init(start, length / 2),
                       uv_buf_init(start + length / 2, length - length / 2)};
  add_to_checksum(&life->sent_checksum, start, length);
  life->sent += length;
  life->is_writing = true;
  life->messages_left = is_last ? 0 : life->messages_left;
  CHECK_OK(uv_write(&client->write, STREAM(client), halves, 2, on_written));
  if (is_last && life->habit == RESETTING)
    CHECK_OK(uv_tcp_close_reset(&client->tcp, on_closed));
  else if (is_last && life->habit != DOOMED)
    CHECK_OK(uv_shutdown(&client->shutdown, STREAM(client), on_shut_down));
}

static void on_written(uv_write_t* write, int status) {
  client_t* client = (client_t*)write->handle;
  CHECK(client->life.is_writing);
  client->life.is_writing = false;
  if (!uv_is_closing(HANDLE(client)))
    CHECK_OK(status);
  if (client->life.messages_left > 0)
    CHECK_OK(uv_timer_start(&client->pause, send_next, random_below(LONGEST_PAUSE_MS), 0));
}

static void resume_reading(uv_timer_t* timer) {
  CHECK_OK(uv_read_start(timer->data, alloc_static, on_read));
}

static void check_echo(client_t* client, const char* bytes, size_t count) {
  struct life* life = &client->life;
  CHECK_LE(life->received + count, life->sent);
  CHECK_OK(memcmp(bytes, life->bytes + life->received, count));
  add_to_checksum(&life->received_checksum, bytes, count);
  life->received += count;
  bytes_echoed += count;
  if (life->habit == SLOW) {
    CHECK_OK(uv_read_stop(STREAM(client)));
    CHECK_OK(uv_timer_start(&client->pause, resume_reading, SLOW_READERS_PAUSE_MS, 0));
  }
}

static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
  client_t* client = (client_t*)stream;
  struct life* life = &client->life;
  if (count >= 0) {
    check_echo(client, buffer->base, count);
    return;
  }
  CHECK_EQ(count, life->habit == DOOMED ? UV_ECONNRESET : UV_EOF);
  CHECK_EQ(life->messages_left, 0);
  if (life->habit != DOOMED) {
    CHECK_EQ(life->received, life->sent);
    CHECK_EQ(life->received_checksum, life->sent_checksum);
  }
  uv_close(HANDLE(client), on_closed);
}

static void on_connected(uv_connect_t* connect, int status) {
  client_t* client = (client_t*)connect->handle;
  CHECK_OK(status);
  resume_reading(&client->pause);
  send_next(&client->pause);
}

static struct life random_life(void) {
  struct life life = {.bytes = block + random_below(STARTING_POINTS), .messages_left = 1};
  unsigned percentile = random_below(100);
  if ((uint8_t)life.bytes[0] == FATAL_BYTE) {
    life.habit = DOOMED;
  } else if (percentile < 2) {
    life.habit = SLOW;
  } else {
    life.habit = percentile < 15 ? RESETTING : ORDINARY;
    life.messages_left += random_below(MOST_MESSAGES);
  }
  return life;
}

static void begin_life(uv_timer_t* timer) {
  client_t* client = timer->data;
  if (is_ending)
    return;
  client->life = random_life();
  CHECK_OK(uv_tcp_init(LOOP, &client->tcp));
  CHECK_OK(uv_tcp_connect(&client->connect, &client->tcp, ADDRESS(&servers[random_below(PORTS)]),
                          on_connected));
}

void start_clients(const struct sockaddr_in addresses[PORTS]) {
  servers = addresses;
  for (size_t i = 0; i < sizeof block; i++)
    block[i] = random_below(256);
  for (client_t* client = clients; client < clients + CONNECTIONS; client++) {
    CHECK_OK(uv_timer_init(LOOP, &client->pause));
    client->pause.data = client;
    CHECK_OK(uv_timer_start(&client->pause, begin_life, random_below(LONGEST_PAUSE_MS), 0));
  }
}

void report_clients(void) {
  printf("connections: %lu ordinary, %lu slow, %lu reset by the client, %lu by the server\n",
         lives[ORDINARY], lives[SLOW], lives[RESETTING], lives[DOOMED]);
  printf("%lu bytes echoed and checked\n", bytes_echoed);
  for (int habit = 0; habit < COUNT(lives); habit++)
    CHECK_GT(lives[habit], 0);
}
