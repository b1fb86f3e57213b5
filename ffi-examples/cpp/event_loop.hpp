// A loop that avoids the traps of calling libuv from C++. The examples share it.
#pragma once

#include <uv.h>

#include <exception>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

inline int check(ssize_t status) {
  if (status < 0)
    throw std::runtime_error(uv_strerror(static_cast<int>(status)));
  return static_cast<int>(status);
}

class Loop {
 public:
  Loop() {
    check(uv_loop_init(&loop_));
    loop_.data = this;
  }

  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  // Closing is asynchronous: close every handle, run their callbacks, then close the loop.
  ~Loop() {
    for (auto& [handle, memory] : handles_)
      close(handle);
    while (uv_run(&loop_, UV_RUN_DEFAULT) != 0) {
    }
    uv_loop_close(&loop_);
  }

  uv_loop_t* get() { return &loop_; }

  // A handle must outlive uv_close until its callback, which a local variable would not.
  // So the loop owns it. `Handle` is a libuv handle, or a struct derived from one.
  template <class Handle, class Init, class... Arguments>
  Handle* make(Init init, Arguments... arguments) {
    auto handle = std::make_shared<Handle>();
    check(init(&loop_, handle.get(), arguments...));
    handles_[handle.get()] = handle;
    return handle.get();
  }

  static void close(void* any_handle) {
    auto* handle = static_cast<uv_handle_t*>(any_handle);
    if (!uv_is_closing(handle))
      uv_close(handle, [](uv_handle_t* closed) { of(closed->loop).handles_.erase(closed); });
  }

  // An exception that left a callback would abandon the loop in the middle of a turn.
  // `Loop::guarded<f>` stops the loop instead, and `run` throws the exception.
  template <auto callback, class Subject, class... Arguments>
  static void guarded(Subject* subject, Arguments... arguments) {
    Loop& loop = of(subject->loop);
    try {
      callback(subject, arguments...);
    } catch (...) {
      if (!loop.error_)
        loop.error_ = std::current_exception();
      uv_stop(loop.get());
    }
  }

  void run() {
    uv_run(&loop_, UV_RUN_DEFAULT);
    if (error_)
      std::rethrow_exception(std::exchange(error_, nullptr));
  }

  static Loop& of(uv_loop_t* loop) { return *static_cast<Loop*>(loop->data); }

 private:
  uv_loop_t loop_;
  std::map<void*, std::shared_ptr<void>> handles_;
  std::exception_ptr error_;
};
