// Echoes TCP on a free port of loopback, until Ctrl-C.
// A connection does not read while it writes, so a slow client costs one buffer.

#include <csignal>
#include <iostream>

#include "event_loop.hpp"

struct Connection : uv_tcp_t {
  uv_write_t request;
  char memory[65536];
};

static void on_read(uv_stream_t* stream, ssize_t status, const uv_buf_t* buffer);

static void on_alloc(uv_handle_t* handle, size_t, uv_buf_t* buffer) {
  auto& memory = reinterpret_cast<Connection*>(handle)->memory;
  *buffer = uv_buf_init(memory, sizeof memory);
}

static void read_or_close(uv_stream_t* stream, int status) {
  if (status < 0 || uv_read_start(stream, on_alloc, on_read) < 0)
    Loop::close(stream);
}

static void on_read(uv_stream_t* stream, ssize_t status, const uv_buf_t* buffer) {
  if (status > 0) {
    uv_buf_t filled = uv_buf_init(buffer->base, static_cast<unsigned>(status));
    auto on_written = [](uv_write_t* request, int error) { read_or_close(request->handle, error); };
    uv_read_stop(stream);
    status = uv_write(&reinterpret_cast<Connection*>(stream)->request, stream, &filled, 1, on_written);
  }
  if (status < 0)
    Loop::close(stream);
}

static void on_connection(uv_stream_t* listener, int status) {
  if (status == 0) {
    auto* connection = Loop::of(listener->loop).make<Connection>(uv_tcp_init);
    auto* stream = reinterpret_cast<uv_stream_t*>(connection);
    read_or_close(stream, uv_accept(listener, stream));
  }
}

static void on_interrupt(uv_signal_t* watcher, int) {
  std::cout << "interrupted\n";
  uv_stop(watcher->loop);
}

static void serve() {
  Loop loop;
  check(uv_signal_start(loop.make<uv_signal_t>(uv_signal_init), on_interrupt, SIGINT));

  sockaddr_in address;
  auto* any_address = reinterpret_cast<sockaddr*>(&address);
  int size = sizeof address;
  auto* server = loop.make<uv_tcp_t>(uv_tcp_init);
  check(uv_ip4_addr("127.0.0.1", 0, &address));
  check(uv_tcp_bind(server, any_address, 0));
  check(uv_listen(reinterpret_cast<uv_stream_t*>(server), 128, Loop::guarded<on_connection>));
  check(uv_tcp_getsockname(server, any_address, &size));
  std::cout << "listening on port " << ntohs(address.sin_port) << std::endl;
  loop.run();
}

int main() {
  // By default, writing to a peer that has gone would end the process.
  std::signal(SIGPIPE, SIG_IGN);
  serve();
  std::cout << "closed\n";
}
