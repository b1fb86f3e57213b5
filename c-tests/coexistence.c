/* Sharing a process with another libuv. */
#include "test.h"

#include <dlfcn.h>

/* The program's own definitions stand for a libuv that comes first in the search order. */
#define IMPOSTOR(result, name, ...)                                  \
  result name(__VA_ARGS__) {                                         \
    FAIL("the library called " #name " through the dynamic linker"); \
  }

IMPOSTOR(uint64_t, uv_hrtime, void)
IMPOSTOR(uint64_t, uv_now, const uv_loop_t* loop)
IMPOSTOR(int, uv_timer_stop, uv_timer_t* timer)
IMPOSTOR(int, uv_timer_again, uv_timer_t* timer)
IMPOSTOR(int, uv_async_send, uv_async_t* async)
IMPOSTOR(int, uv_loop_init, uv_loop_t* loop)
IMPOSTOR(void, uv_mutex_lock, uv_mutex_t* mutex)
IMPOSTOR(void, uv_once, uv_once_t* once, void (*callback)(void))

static void note_timer(uv_timer_t* timer) {
  note("timer");
}

static void note_work(uv_work_t* work, int status) {
  note("work");
}

IMPROVEMENT(the_library_calls_itself_directly) {
  uv_timer_t timer;
  uv_work_t work;
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_OK(uv_timer_start(&timer, note_timer, 0, 0));
  CHECK_OK(uv_queue_work(LOOP, &work, empty_job, note_work));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("timer work");
  finish_loop(LOOP);
}

#define FROM(library, name) ((__typeof__(&name))dlsym(library, #name))

/* A copy under another name is another library to the dynamic linker. */
static void* load_a_copy(const char* path) {
  uv_fs_t request;
  CHECK_OK(uv_fs_copyfile(NULL, &request, path, "other.so", 0, NULL));
  uv_fs_req_cleanup(&request);
  void* library = dlopen("./other.so", RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (!library)
    FAIL("%s", dlerror());
  return library;
}

static void use_both(const char* path) {
  needs_no_sanitizer("a sanitizer does not allow RTLD_DEEPBIND");
  uv_work_t own_work;
  uv_work_t other_work;
  void* other = load_a_copy(path);
  uv_loop_t* other_loop = FROM(other, uv_default_loop)();
  CHECK(other_loop != LOOP);
  CHECK_OK(uv_queue_work(LOOP, &own_work, empty_job, note_work));
  CHECK_OK(FROM(other, uv_queue_work)(other_loop, &other_work, empty_job, note_work));
  CHECK_OK(FROM(other, uv_run)(other_loop, UV_RUN_DEFAULT));
  CHECK_NOTES("work");
  CHECK_OK(FROM(other, uv_loop_close)(other_loop));
  CHECK_OK(dlclose(other));
  finish_loop(LOOP);
  CHECK_NOTES("work");
}

IMPROVEMENT(a_second_copy_has_its_own_loop_and_pool_and_can_be_unloaded) {
  use_both(getenv("C_TESTS_EXPECTED_LIBRARY"));
}

IMPROVEMENT(stock_libuv_works_beside_it) {
  const char* stock = getenv("C_TESTS_STOCK_LIBRARY");
  if (!stock)
    skip("C_TESTS_STOCK is not set");
  use_both(stock);
}
