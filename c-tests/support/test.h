/* What every area includes first: cases, checks and shared helpers. */
#ifndef TEST_H
#define TEST_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

/* A callback's parameters are fixed by its type, and few callbacks need them all. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Cases. The harness finds them in the source, so each must start a line. ---- */

#define TEST(name)                                                 \
  static void case_##name(void);                                   \
  __attribute__((constructor)) static void register_##name(void) { \
    register_case(#name, case_##name);                             \
  }                                                                \
  static void case_##name(void)

/* A case that stock libuv is allowed to fail. */
#define IMPROVEMENT(name) TEST(name)

void register_case(const char* name, void (*body)(void));

/* Ends the case as skipped. */
__attribute__((noreturn)) void skip(const char* reason);
/* Each of these skips the case where it cannot run. */
void needs_root(void);
void needs_real_kernel(const char* why_not_an_emulator);
void needs_no_sanitizer(const char* why);

/* ---- Checks. A failed one ends the process at once, from any thread. ---- */

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char* file, int line,
                                                             const char* format, ...);
__attribute__((noreturn)) void fail_comparison(const char* file, int line, const char* text,
                                               __int128 left, __int128 right);
void check_strings(const char* file, int line, const char* text, const char* actual,
                   const char* expected);
long check_system_call(const char* file, int line, const char* text, long result);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

/* 128 bits hold every signed and unsigned value, so mixed comparisons are exact. */
#define COMPARE(text, left, operator, right)                    \
  do {                                                          \
    __int128 left_ = (left);                                    \
    __int128 right_ = (right);                                  \
    if (!(left_ operator right_))                               \
      fail_comparison(__FILE__, __LINE__, text, left_, right_); \
  } while (0)

#define CHECK_EQ(left, right) COMPARE(#left " == " #right, left, ==, right)
#define CHECK_NE(left, right) COMPARE(#left " != " #right, left, !=, right)
#define CHECK_LT(left, right) COMPARE(#left " < " #right, left, <, right)
#define CHECK_LE(left, right) COMPARE(#left " <= " #right, left, <=, right)
#define CHECK_GT(left, right) COMPARE(#left " > " #right, left, >, right)
#define CHECK_GE(left, right) COMPARE(#left " >= " #right, left, >=, right)
#define CHECK_OK(call) COMPARE(#call " == 0", call, ==, 0)
#define CHECK_PTR(left, right) \
  COMPARE(#left " == " #right, (uintptr_t)(left), ==, (uintptr_t)(right))
#define CHECK_STR(actual, expected) check_strings(__FILE__, __LINE__, #actual, actual, expected)
/* Yields a system call's result, or fails with errno. */
#define SYS(call) check_system_call(__FILE__, __LINE__, #call, call)

/* Callbacks note what happened. CHECK_NOTES compares the notes, joined by spaces, and clears them.
 */
__attribute__((format(printf, 1, 2))) void note(const char* format, ...);
const char* take_notes(void);
bool noted(const char* text);
#define CHECK_NOTES(expected) check_strings(__FILE__, __LINE__, "notes", take_notes(), expected)
/* The name of a negative status, such as "EBADF", or else "ok". */
const char* status_name(long status);

/* ---- Loops ---- */

#define LOOP uv_default_loop()
#define HANDLE(pointer) ((uv_handle_t*)(pointer))
#define STREAM(pointer) ((uv_stream_t*)(pointer))
#define REQ(pointer) ((uv_req_t*)(pointer))
#define ADDRESS(pointer) ((struct sockaddr*)(pointer))
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Runs the default loop until the condition holds. Fails if the loop dies first. */
#define RUN_UNTIL(condition)                          \
  do {                                                \
    while (!(condition))                              \
      if (!uv_run(LOOP, UV_RUN_ONCE) && !(condition)) \
        FAIL("the loop ended before %s", #condition); \
  } while (0)

/* Runs that many turns of the default loop without waiting. */
void run_turns(int turns);
/* Runs the default loop for at least that long, and returns how many turns it took. */
int run_for(uint64_t milliseconds);
/* Closes the handles that are left, runs the loop dry, and checks that it closes. */
void finish_loop(uv_loop_t* loop);

/* Ready-made callbacks. Those that note a status write, say, "write:ok" or "connect:ENOENT". */
void note_write(uv_write_t* request, int status);
void note_connect(uv_connect_t* request, int status);
void note_shutdown(uv_shutdown_t* request, int status);
void note_connection(uv_stream_t* server, int status);
/* Notes the text that was read, or "read:" and the error. */
void note_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer);
void note_close(uv_handle_t* handle);
void alloc_static(uv_handle_t* handle, size_t suggested, uv_buf_t* buffer);
void empty_job(uv_work_t* work);

/* ---- Sockets ---- */

uv_buf_t text_buffer(const char* text);
/* Writes a text that outlives the write, and notes the outcome. */
int write_text(uv_write_t* request, void* stream, const char* text);
struct sockaddr_in loopback(int port);
/* Each makes a handle on the default loop, on a free loopback port, and returns its address. */
struct sockaddr_in listen_on_loopback(uv_tcp_t* server, uv_connection_cb on_connection);
struct sockaddr_in bind_udp_on_loopback(uv_udp_t* udp, unsigned init_flags);
/* A plain blocking socket, connected to the address. */
int dial(int type, struct sockaddr_in address);
/* Two plain connected sockets. */
int tcp_socket_pair(int* other);
/* Each makes two connected handles on the default loop. */
void tcp_pair(uv_tcp_t* one, uv_tcp_t* other);
void pipe_pair(uv_pipe_t* one, uv_pipe_t* other, int ipc);
int descriptor_of(const void* handle);
int socket_option(const void* handle, int level, int name);

/* ---- The process and its files ---- */

/* The two arguments that main was given. */
extern char** program_arguments;

int count_descriptors(void);
int count_threads(void);
void wait_until_other_threads_sleep(void);
bool is_open(int descriptor);
void write_file(const char* path, const char* text);
/* The start of a file, in a buffer that the next call reuses. */
const char* read_file(const char* path);
/* Runs the function in a forked child, and checks that the child succeeds. */
void in_child(void (*body)(void));
/* Each moves the process, which must have one thread, into a new namespace, or skips the case. */
void enter_network_namespace(void);
void enter_mount_namespace(void);
/* Gives the process an empty /etc of its own, in a new mount namespace. */
void replace_system_settings(void);

#ifdef __cplusplus
}
#endif
#endif
