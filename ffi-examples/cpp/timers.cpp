// A repeating timer, whose callback throws an exception that the program catches.

#include <iostream>

#include "event_loop.hpp"

static void on_tick(uv_timer_t*) {
  static int ticks;
  std::cout << "tick " << ++ticks << '\n';
  if (ticks == 3)
    throw std::runtime_error("enough");
}

int main() {
  try {
    Loop loop;
    auto* timer = loop.make<uv_timer_t>(uv_timer_init);
    check(uv_timer_start(timer, Loop::guarded<on_tick>, 10, 10));
    loop.run();
  } catch (const std::exception& error) {
    std::cout << "caught: " << error.what() << '\n';
  }
  std::cout << "closed\n";
}
