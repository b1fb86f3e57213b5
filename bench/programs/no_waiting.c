/* The floor for Node.js: preloaded, it takes away all that an event loop could save.
 *
 * Pool work and file calls run at once on the loop's thread, and no loop ever sleeps. No real
 * library could do either: one slow job would stall the loop, and an idle one would burn a core. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <uv.h>

#define REAL(function)                             \
  ({                                               \
    static __typeof__(function)* real;             \
    real ?: (real = dlsym(RTLD_NEXT, #function));  \
  })

enum { MOST_IN_FLIGHT = 1024 };

static _Thread_local uv_req_t* finished[MOST_IN_FLIGHT];
static _Thread_local unsigned first, last;
static _Thread_local bool is_stopping;
static _Thread_local bool runs_javascript;

static int call_back_later(void* request) {
  if (last - first == MOST_IN_FLIGHT)
    abort();
  finished[last++ % MOST_IN_FLIGHT] = request;
  return 0;
}

static void call_back(uv_req_t* request) {
  if (request->type == UV_FS)
    ((uv_fs_t*)request)->cb((uv_fs_t*)request);
  else
    ((uv_work_t*)request)->after_work_cb((uv_work_t*)request, 0);
}

/* Node.js configures just those loops. Its others are idle, and would only take up a core. */
int uv_loop_configure(uv_loop_t* loop, uv_loop_option option, ...) {
  if (option != UV_METRICS_IDLE_TIME)
    abort();
  runs_javascript = true;
  return REAL(uv_loop_configure)(loop, option);
}

int uv_run(uv_loop_t* loop, uv_run_mode mode) {
  int is_alive;
  if (!runs_javascript)
    return REAL(uv_run)(loop, mode);
  do {
    for (unsigned end = last; first != end;)
      call_back(finished[first++ % MOST_IN_FLIGHT]);
    is_alive = REAL(uv_run)(loop, UV_RUN_NOWAIT) || first != last;
  } while (is_alive && mode == UV_RUN_DEFAULT && !is_stopping);
  is_stopping = false;
  return is_alive;
}

void uv_stop(uv_loop_t* loop) {
  is_stopping = true;
  REAL(uv_stop)(loop);
}

int uv_queue_work(uv_loop_t* loop, uv_work_t* job, uv_work_cb work, uv_after_work_cb after) {
  *job = (uv_work_t){.data = job->data, .type = UV_WORK, .loop = loop, .after_work_cb = after};
  work(job);
  return call_back_later(job);
}

static int conclude(int result, uv_fs_t* request, uv_fs_cb callback) {
  request->cb = callback;
  return callback ? call_back_later(request) : result;
}

int uv_fs_open(uv_loop_t* loop,
               uv_fs_t* request,
               const char* path,
               int flags,
               int mode,
               uv_fs_cb cb) {
  return conclude(REAL(uv_fs_open)(loop, request, path, flags, mode, NULL), request, cb);
}

int uv_fs_stat(uv_loop_t* loop, uv_fs_t* request, const char* path, uv_fs_cb cb) {
  return conclude(REAL(uv_fs_stat)(loop, request, path, NULL), request, cb);
}

int uv_fs_fstat(uv_loop_t* loop, uv_fs_t* request, uv_file file, uv_fs_cb cb) {
  return conclude(REAL(uv_fs_fstat)(loop, request, file, NULL), request, cb);
}

int uv_fs_close(uv_loop_t* loop, uv_fs_t* request, uv_file file, uv_fs_cb cb) {
  return conclude(REAL(uv_fs_close)(loop, request, file, NULL), request, cb);
}

int uv_fs_read(uv_loop_t* loop,
               uv_fs_t* request,
               uv_file file,
               const uv_buf_t buffers[],
               unsigned count,
               int64_t offset,
               uv_fs_cb cb) {
  return conclude(REAL(uv_fs_read)(loop, request, file, buffers, count, offset, NULL), request, cb);
}
