/* A tour of the library in four steps: a timer, a file read, pool work and a TCP echo.
 * Each step starts something, and uv_run returns once nothing is left to wait for. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

static uv_loop_t* loop;

/* Calls and callbacks report an error as a negative number. */
static void check(ssize_t status) {
  if (status < 0) {
    fprintf(stderr, "tour: %s\n", uv_strerror((int) status));
    exit(1);
  }
}

/* 1. A repeating timer. */

static void on_tick(uv_timer_t* timer) {
  static int ticks;
  printf("timer: tick %d\n", ++ticks);
  if (ticks == 3)
    uv_close((uv_handle_t*) timer, NULL);
}

static void start_timer(void) {
  static uv_timer_t timer;
  check(uv_timer_init(loop, &timer));
  check(uv_timer_start(&timer, on_tick, 20, 20));
}

/* 2. A file: open, read and close, each started by the callback of the one before. */

static uv_file file;
static char magic[4];

static void on_file_closed(uv_fs_t* request) {
  check(request->result);
  uv_fs_req_cleanup(request);
}

static void on_file_read(uv_fs_t* request) {
  check(request->result);
  printf("file:  this program is an %.3s file\n", magic + 1);
  uv_fs_req_cleanup(request);
  check(uv_fs_close(loop, request, file, on_file_closed));
}

static void on_file_open(uv_fs_t* request) {
  uv_buf_t buffer = uv_buf_init(magic, sizeof magic);
  check(request->result);
  file = (uv_file) request->result;
  uv_fs_req_cleanup(request);
  check(uv_fs_read(loop, request, file, &buffer, 1, 0, on_file_read));
}

static void start_file_read(void) {
  static uv_fs_t request;
  check(uv_fs_open(loop, &request, "/proc/self/exe", UV_FS_O_RDONLY, 0, on_file_open));
}

/* 3. Work on a thread of the pool. Its second callback is back on the loop's thread. */

static void count_primes(uv_work_t* work) {
  int* primes = work->data;
  for (int number = 2; number < 100000; number++) {
    int divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0)
      divisor++;
    *primes += divisor * divisor > number;
  }
}

static void on_primes_counted(uv_work_t* work, int status) {
  check(status);
  printf("pool:  there are %d primes below 100000\n", *(int*) work->data);
}

static void start_work(void) {
  static int primes;
  static uv_work_t work = {.data = &primes};
  check(uv_queue_work(loop, &work, count_primes, on_primes_counted));
}

/* 4. A TCP server on loopback that echoes, and a client that talks to it. */

static uv_tcp_t server;
static uv_tcp_t accepted;
static uv_tcp_t client;

static void on_alloc(uv_handle_t* handle, size_t suggested_size, uv_buf_t* buffer) {
  (void) handle;
  buffer->base = malloc(suggested_size);
  buffer->len = buffer->base == NULL ? 0 : suggested_size;
}

static void on_written(uv_write_t* request, int status) {
  check(status);
  free(request->data);
  free(request);
}

/* The bytes have to stay until they are written; then this frees them. */
static void write_and_free(uv_stream_t* stream, char* bytes, size_t length) {
  uv_buf_t buffer = uv_buf_init(bytes, (unsigned) length);
  uv_write_t* request = malloc(sizeof *request);
  check(request == NULL || bytes == NULL ? UV_ENOMEM : 0);
  request->data = bytes;
  check(uv_write(request, stream, &buffer, 1, on_written));
}

static void on_server_read(uv_stream_t* stream, ssize_t length, const uv_buf_t* buffer) {
  if (length > 0) {
    write_and_free(stream, buffer->base, (size_t) length);
    return;
  }
  free(buffer->base);
  if (length < 0)
    uv_close((uv_handle_t*) stream, NULL);
}

static void on_connection(uv_stream_t* listener, int status) {
  check(status);
  check(uv_tcp_init(loop, &accepted));
  check(uv_accept(listener, (uv_stream_t*) &accepted));
  check(uv_read_start((uv_stream_t*) &accepted, on_alloc, on_server_read));
  uv_close((uv_handle_t*) listener, NULL);
}

static void on_client_read(uv_stream_t* stream, ssize_t length, const uv_buf_t* buffer) {
  check(length);
  if (length > 0) {
    printf("tcp:   the server echoed \"%.*s\"\n", (int) length, buffer->base);
    uv_close((uv_handle_t*) stream, NULL);
  }
  free(buffer->base);
}

static void on_connect(uv_connect_t* request, int status) {
  check(status);
  write_and_free(request->handle, strdup("hello"), strlen("hello"));
  check(uv_read_start(request->handle, on_alloc, on_client_read));
}

static void start_echo(void) {
  static uv_connect_t request;
  struct sockaddr_in address;
  int size = sizeof address;

  /* Port 0 asks for any free one, which getsockname then tells. */
  check(uv_ip4_addr("127.0.0.1", 0, &address));
  check(uv_tcp_init(loop, &server));
  check(uv_tcp_bind(&server, (struct sockaddr*) &address, 0));
  check(uv_listen((uv_stream_t*) &server, 1, on_connection));
  check(uv_tcp_getsockname(&server, (struct sockaddr*) &address, &size));

  check(uv_tcp_init(loop, &client));
  check(uv_tcp_connect(&request, &client, (struct sockaddr*) &address, on_connect));
}

int main(void) {
  void (*steps[])(void) = {start_timer, start_file_read, start_work, start_echo};

  loop = uv_default_loop();
  check(loop == NULL ? UV_ENOMEM : 0);
  printf("libuv %s\n", uv_version_string());
  for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
    steps[step]();
    uv_run(loop, UV_RUN_DEFAULT);
  }
  check(uv_loop_close(loop));
  printf("done:  the loop closed with nothing left open\n");
  return 0;
}
