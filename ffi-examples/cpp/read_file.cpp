// read_file PATH: copies a file to standard output, without blocking the loop.

#include <iostream>

#include "event_loop.hpp"

// The memory that a request reads into must live until its callback.
static char memory[65536];
static uv_file file;

static int result_of(uv_fs_t* request) {
  uv_fs_req_cleanup(request);
  return check(request->result);
}

static void on_read(uv_fs_t* request);

static void read_more(uv_fs_t* request) {
  uv_buf_t buffer = uv_buf_init(memory, sizeof memory);
  check(uv_fs_read(request->loop, request, file, &buffer, 1, -1, Loop::guarded<on_read>));
}

static void on_open(uv_fs_t* request) {
  file = result_of(request);
  read_more(request);
}

static void on_read(uv_fs_t* request) {
  if (int length = result_of(request)) {
    std::cout.write(memory, length);
    read_more(request);
  } else {
    check(uv_fs_close(request->loop, request, file, Loop::guarded<result_of>));
  }
}

int main(int count, char** arguments) try {
  if (count != 2)
    throw std::runtime_error("usage: read_file PATH");
  uv_fs_t request;
  Loop loop;
  check(uv_fs_open(loop.get(), &request, arguments[1], UV_FS_O_RDONLY, 0, Loop::guarded<on_open>));
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
