/* Starts the two processes, ends them, and checks that nothing is left in either. */

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "soak.h"

enum { SHORTEST_SECONDS = 15, WINDING_DOWN_SECONDS = 120, SPARE_DESCRIPTORS = 2000 };

bool is_ending;

static int seconds;
static int listeners[PORTS];
static struct sockaddr_in addresses[PORTS];

unsigned random_below(unsigned limit) {
  return random() % limit;
}

static void allow_enough_descriptors(void) {
  struct rlimit limit;
  SYS(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = CONNECTIONS + SPARE_DESCRIPTORS;
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
    FAIL("the hard limit on descriptors is below %d", (int)limit.rlim_cur);
}

static void leave_the_network_if_possible(void) {
  int status;
  pid_t scout = SYS(fork());
  if (scout == 0) {
    enter_network_namespace();
    _exit(0);
  }
  SYS(waitpid(scout, &status, 0));
  if (status == 0)
    enter_network_namespace();
}

static void open_listeners(void) {
  for (int i = 0; i < PORTS; i++) {
    socklen_t length = sizeof addresses[i];
    addresses[i] = loopback(0);
    listeners[i] = SYS(socket(AF_INET, SOCK_STREAM, 0));
    SYS(bind(listeners[i], ADDRESS(&addresses[i]), length));
    SYS(listen(listeners[i], SOMAXCONN));
    SYS(getsockname(listeners[i], ADDRESS(&addresses[i]), &length));
  }
}

static void on_terminate(uv_signal_t* handle, int number) {
  stop_server();
}

static void serve(void) {
  static uv_signal_t terminate;
  CHECK_OK(uv_signal_init(LOOP, &terminate));
  CHECK_OK(uv_signal_start_oneshot(&terminate, on_terminate, SIGTERM));
  start_server(listeners);
}

static void on_time_up(uv_timer_t* timer) {
  is_ending = true;
}

static void visit(void) {
  static uv_timer_t time_up;
  for (int i = 0; i < PORTS; i++)
    close(listeners[i]);
  CHECK_OK(uv_timer_init(LOOP, &time_up));
  CHECK_OK(uv_timer_start(&time_up, on_time_up, seconds * 1000ull, 0));
  start_clients(addresses);
  start_chores();
}

/* A lost byte, event or exit leaves the loop waiting, until the alarm ends the process. */
static void run(const char* name, void (*start)(void)) {
  int descriptors = count_descriptors() - PORTS;
  alarm(seconds + WINDING_DOWN_SECONDS);
  start();
  start_gauges(seconds);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  finish_loop(LOOP);
  uv_library_shutdown();
  report_gauges(name);
  CHECK_EQ(count_descriptors(), descriptors);
  CHECK_EQ(outstanding, 0);
}

TEST(soak) {
  int status;
  seconds = atoi(getenv("SOAK_SECONDS") ?: "");
  if (seconds < SHORTEST_SECONDS)
    FAIL("SOAK_SECONDS must be at least %d", SHORTEST_SECONDS);
  setlinebuf(stdout);
  signal(SIGPIPE, SIG_IGN);
  allow_enough_descriptors();
  leave_the_network_if_possible();
  open_listeners();
  count_allocations();

  pid_t server = SYS(fork());
  if (server == 0) {
    SYS(prctl(PR_SET_PDEATHSIG, SIGKILL));
    run("server", serve);
    return;
  }
  run("clients", visit);
  SYS(kill(server, SIGTERM));
  SYS(waitpid(server, &status, 0));
  CHECK_EQ(status, 0);
  report_clients();
  report_chores();
  printf("passed after %d seconds\n", seconds);
}
