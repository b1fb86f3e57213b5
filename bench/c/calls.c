/* Single calls that need no loop, to find any that is slower than stock. */
#include <sched.h>
#include <unistd.h>

#include "bench.h"

static char text[4096];

static size_t* room(void) {
  static size_t size;
  size = sizeof text;
  return &size;
}

/* Defines a row that repeats its statements. */
#define CALL(name, ...)                            \
  static void JOIN(call_, __LINE__)(long unused) { \
    (void)unused;                                  \
    make_file("file", 100);                        \
    for (;; count(1)) {                            \
      __VA_ARGS__;                                 \
    }                                              \
  }                                                \
  ROW("call/" name, JOIN(call_, __LINE__), 0)

static void nothing(void* unused) {
  (void)unused;
}

static void start_and_join_thread(void) {
  uv_thread_t thread;
  OK(uv_thread_create(&thread, nothing, NULL));
  OK(uv_thread_join(&thread));
}

static void stat_file(void) {
  uv_fs_t request;
  OK(uv_fs_stat(NULL, &request, "file", NULL));
  uv_fs_req_cleanup(&request);
}

static void parse_and_print_addresses(void) {
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
  OK(uv_ip4_addr("192.0.2.17", 80, &v4));
  OK(uv_ip4_name(&v4, text, sizeof text));
  OK(uv_ip6_addr("2001:db8::1:17", 80, &v6));
  OK(uv_ip6_name(&v6, text, sizeof text));
}

static void list_cpus(void) {
  uv_cpu_info_t* cpus;
  int size;
  OK(uv_cpu_info(&cpus, &size));
  uv_free_cpu_info(cpus, size);
}

static void list_interfaces(void) {
  uv_interface_address_t* interfaces;
  int size;
  OK(uv_interface_addresses(&interfaces, &size));
  uv_free_interface_addresses(interfaces, size);
}

static void list_environment(void) {
  uv_env_item_t* items;
  int size;
  OK(uv_os_environ(&items, &size));
  uv_os_free_environ(items, size);
}

static bool read_file(const char* path) {
  int fd = open(path, O_RDONLY);
  return fd >= 0 && OK(read(fd, text, sizeof text)) > 0 && OK(close(fd)) == 0;
}

/* The least that finds a CPU quota, in either version of cgroups. */
static void bare_parallelism(long unused) {
  const char* v1 = "/sys/fs/cgroup/cpu/cpu.cfs_quota_us";
  const char* quota = read_file(v1) ? v1 : "/sys/fs/cgroup/cpu.max";
  (void)unused;
  for (;; count(1)) {
    cpu_set_t cpus;
    OK(sched_getaffinity(0, sizeof cpus, &cpus));
    REQUIRE(read_file("/proc/self/cgroup"));
    read_file(quota);
  }
}

CALL("hrtime", uv_hrtime())
CALL("thread", start_and_join_thread())
CALL("stat", stat_file())
CALL("addresses", parse_and_print_addresses())
CALL("cwd", OK(uv_cwd(text, room())))
CALL("tmpdir", OK(uv_os_tmpdir(text, room())))
CALL("getenv", OK(uv_os_getenv("PATH", text, room())))
CALL("environ", list_environment())
CALL("random", OK(uv_random(NULL, NULL, text, 32, 0, NULL)))
CALL("resident-memory", OK(uv_resident_set_memory(room())))
CALL("free-memory", uv_get_free_memory())
CALL("cpus", list_cpus())
CALL("interfaces", list_interfaces())
CALL("parallelism", uv_available_parallelism())
ROW("floor/call/parallelism", bare_parallelism, 0)
