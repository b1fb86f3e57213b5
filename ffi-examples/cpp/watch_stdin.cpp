// Waits with uv_poll until a pipe or terminal on standard input has data, and counts it.

#include <unistd.h>

#include <iostream>

#include "event_loop.hpp"

static size_t total;

static void on_readable(uv_poll_t* watcher, int status, int) {
  check(status);
  char memory[65536];
  ssize_t length = read(STDIN_FILENO, memory, sizeof memory);
  total += check(length < 0 ? uv_translate_sys_error(errno) : length);
  if (length == 0)
    Loop::close(watcher);
}

int main() {
  Loop loop;
  auto* watcher = loop.make<uv_poll_t>(uv_poll_init, STDIN_FILENO);
  check(uv_poll_start(watcher, UV_READABLE, Loop::guarded<on_readable>));
  loop.run();
  std::cout << "read " << total << " bytes\n";
}
