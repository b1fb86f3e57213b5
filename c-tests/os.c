/* The environment, users, folders, clocks and the machine. */
#include "test.h"

#include <grp.h>
#include <math.h>
#include <net/if.h>
#include <pwd.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/utsname.h>

/* A buffer that is too short is told the size it needs. One that fits is told the text's length. */
static void check_getter(int (*get)(char*, size_t*), const char* expected) {
  char text[PATH_MAX];
  size_t size = strlen(expected);
  CHECK_EQ(get(text, &size), UV_ENOBUFS);
  CHECK_EQ(size, strlen(expected) + 1);
  CHECK_OK(get(text, &size));
  CHECK_EQ(size, strlen(expected));
  CHECK_STR(text, expected);
  CHECK_EQ(get(NULL, &size), UV_EINVAL);
  CHECK_EQ(get(text, NULL), UV_EINVAL);
  size = 0;
  CHECK_EQ(get(text, &size), UV_EINVAL);
}

static int get_variable(char* text, size_t* size) {
  return uv_os_getenv("A NAME", text, size);
}

TEST(environment_variables) {
  char text[8];
  CHECK_OK(uv_os_setenv("A NAME", "a=b \xff"));
  CHECK_STR(getenv("A NAME"), "a=b \xff");
  check_getter(get_variable, "a=b \xff");
  CHECK_OK(uv_os_unsetenv("A NAME"));
  CHECK_OK(uv_os_unsetenv("A NAME"));
  CHECK_EQ(get_variable(text, &(size_t){sizeof text}), UV_ENOENT);
  CHECK_EQ(uv_os_getenv(NULL, text, &(size_t){sizeof text}), UV_EINVAL);
  CHECK_EQ(uv_os_setenv("A=B", "value"), UV_EINVAL);
  CHECK_EQ(uv_os_setenv(NULL, "value"), UV_EINVAL);
  CHECK_EQ(uv_os_setenv("NAME", NULL), UV_EINVAL);
  CHECK_EQ(uv_os_unsetenv(NULL), UV_EINVAL);
}

TEST(the_whole_environment) {
  static char* entries[] = {"A=1=2", "malformed", "EMPTY=", NULL};
  uv_env_item_t* items;
  int count;
  environ = entries;
  CHECK_OK(uv_os_environ(&items, &count));
  for (int i = 0; i < count; i++)
    note("%s<%s>", items[i].name, items[i].value);
  CHECK_NOTES("A<1=2> EMPTY<>");
  uv_os_free_environ(items, count);
}

TEST(the_temporary_folder_comes_from_the_first_variable_set) {
  const char* names[] = {"TEMPDIR", "TEMP", "TMP", "TMPDIR"};
  clearenv();
  check_getter(uv_os_tmpdir, "/tmp");
  for (int i = 0; i < COUNT(names); i++) {
    setenv(names[i], names[i], 1);
    check_getter(uv_os_tmpdir, names[i]);
  }
  char text[16];
  setenv("TMPDIR", "/slash/", 1);
  CHECK_OK(uv_os_tmpdir(text, &(size_t){sizeof text}));
  CHECK_STR(text, "/slash");
  setenv("TMPDIR", "/", 1);
  check_getter(uv_os_tmpdir, "/");
}

static struct passwd* own_account(void) {
  struct passwd* account = getpwuid(geteuid());
  if (!account)
    skip("this user has no account");
  return account;
}

TEST(the_home_folder_comes_from_the_environment_or_the_account) {
  setenv("HOME", "/some where", 1);
  check_getter(uv_os_homedir, "/some where");
  unsetenv("HOME");
  check_getter(uv_os_homedir, own_account()->pw_dir);
}

TEST(accounts) {
  uv_passwd_t account;
  struct passwd* expected = own_account();
  CHECK_OK(uv_os_get_passwd(&account));
  CHECK_STR(account.username, expected->pw_name);
  CHECK_STR(account.homedir, expected->pw_dir);
  CHECK_STR(account.shell, expected->pw_shell);
  CHECK_EQ(account.gid, expected->pw_gid);
  uv_os_free_passwd(&account);
  CHECK(!account.username && !account.homedir && !account.shell);
  uv_os_free_passwd(&account);
  uv_os_free_passwd(NULL);
  CHECK_OK(uv_os_get_passwd2(&account, 0));
  CHECK_EQ(account.uid, 0);
  uv_os_free_passwd(&account);
  CHECK_EQ(uv_os_get_passwd2(&account, 1999999999), UV_ENOENT);
  CHECK_EQ(uv_os_get_passwd(NULL), UV_EINVAL);
}

TEST(a_group_with_many_members) {
  uv_group_t group;
  replace_system_settings();
  write_file("/etc/nsswitch.conf", "group: files\n");
  FILE* file = fopen("/etc/group", "w");
  fprintf(file, "crowd:x:77:first");
  for (int i = 1; i < 3000; i++)
    fprintf(file, ",user%d", i);
  fprintf(file, "\n");
  fclose(file);
  CHECK_OK(uv_os_get_group(&group, 77));
  CHECK_STR(group.groupname, "crowd");
  CHECK_EQ(group.gid, 77);
  CHECK_STR(group.members[0], "first");
  CHECK_STR(group.members[2999], "user2999");
  CHECK_PTR(group.members[3000], NULL);
  uv_os_free_group(&group);
  CHECK(!group.groupname && !group.members);
  uv_os_free_group(NULL);
  CHECK_EQ(uv_os_get_group(&group, 78), UV_ENOENT);
  CHECK_EQ(uv_os_get_group(NULL, 77), UV_EINVAL);
}

TEST(the_working_folder) {
  char expected[PATH_MAX];
  SYS(mkdir("sub", 0700));
  CHECK(realpath("sub", expected));
  CHECK_EQ(uv_chdir("missing"), UV_ENOENT);
  CHECK_OK(uv_chdir("sub"));
  check_getter(uv_cwd, expected);
  SYS(rmdir(expected));
  CHECK_EQ(uv_cwd(expected, &(size_t){sizeof expected}), UV_ENOENT);
  CHECK_OK(uv_chdir("/"));
  check_getter(uv_cwd, "/");
}

TEST(the_programs_path_is_cut_to_fit) {
  char expected[PATH_MAX];
  char path[PATH_MAX];
  size_t size = sizeof path;
  CHECK_OK(uv_exepath(path, &size));
  CHECK_STR(path, realpath(program_arguments[0], expected));
  CHECK_EQ(size, strlen(path));
  size = 2;
  CHECK_OK(uv_exepath(path, &size));
  CHECK_STR(path, "/");
  CHECK_EQ(size, 1);
  CHECK_EQ(uv_exepath(NULL, &size), UV_EINVAL);
}

TEST(the_process_title) {
  char title[PATH_MAX];
  CHECK_EQ(uv_set_process_title("too early"), UV_ENOBUFS);
  CHECK_EQ(uv_get_process_title(title, sizeof title), UV_ENOBUFS);
  char** arguments = uv_setup_args(2, program_arguments);
  CHECK_OK(uv_get_process_title(title, sizeof title));
  CHECK_STR(title, arguments[0]);
  CHECK_OK(uv_set_process_title("a title"));
  CHECK_OK(uv_get_process_title(title, sizeof title));
  CHECK_STR(title, "a title");
  CHECK_STR(program_arguments[0], "a title");
  CHECK_STR(read_file("/proc/self/comm"), "a title\n");
  CHECK_STR(arguments[1], "the_process_title");
  CHECK_PTR(arguments[2], NULL);
  CHECK_EQ(uv_get_process_title(title, 7), UV_ENOBUFS);
  CHECK_EQ(uv_get_process_title(NULL, 7), UV_EINVAL);

  memset(title, 't', sizeof title - 1);
  title[sizeof title - 1] = '\0';
  CHECK_OK(uv_set_process_title(title));
  CHECK_OK(uv_get_process_title(title, sizeof title));
  CHECK_EQ(strlen(title), strlen(arguments[0]) + 1 + strlen(arguments[1]));
}

TEST(names_and_numbers_of_the_system) {
  struct utsname expected;
  uv_utsname_t actual;
  SYS(uname(&expected));
  CHECK_OK(uv_os_uname(&actual));
  CHECK_STR(actual.sysname, expected.sysname);
  CHECK_STR(actual.release, expected.release);
  CHECK_STR(actual.version, expected.version);
  CHECK_STR(actual.machine, expected.machine);
  CHECK_EQ(uv_os_uname(NULL), UV_EINVAL);
  check_getter(uv_os_gethostname, expected.nodename);
  CHECK_EQ(uv_os_getpid(), getpid());
  CHECK_EQ(uv_os_getppid(), getppid());
  CHECK_EQ(uv_get_osfhandle(7), 7);
  CHECK_EQ(uv_open_osfhandle(8), 8);
}

TEST(process_priority) {
  int priority;
  CHECK_OK(uv_os_setpriority(0, UV_PRIORITY_LOW));
  errno = EDOM;
  CHECK_OK(uv_os_getpriority(getpid(), &priority));
  CHECK_EQ(priority, 19);
  CHECK_EQ(uv_os_setpriority(0, UV_PRIORITY_LOW + 1), UV_EINVAL);
  CHECK_EQ(uv_os_setpriority(0, UV_PRIORITY_HIGHEST - 1), UV_EINVAL);
  CHECK_EQ(uv_os_getpriority(0, NULL), UV_EINVAL);
  CHECK_EQ(uv_os_getpriority(INT_MAX, &priority), UV_ESRCH);
}

static int64_t nanoseconds(clockid_t clock) {
  struct timespec now;
  SYS(clock_gettime(clock, &now));
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

TEST(clocks) {
  uv_timespec64_t time;
  uv_timeval64_t day;
  double uptime;
  int64_t before = nanoseconds(CLOCK_MONOTONIC);
  CHECK_OK(uv_clock_gettime(UV_CLOCK_MONOTONIC, &time));
  CHECK_LE(before, time.tv_sec * 1000000000 + time.tv_nsec);
  CHECK_LE(time.tv_sec * 1000000000 + time.tv_nsec, uv_hrtime());
  CHECK_LE(uv_hrtime(), nanoseconds(CLOCK_MONOTONIC));
  CHECK_OK(uv_clock_gettime(UV_CLOCK_REALTIME, &time));
  CHECK_OK(uv_gettimeofday(&day));
  CHECK_LT(llabs(time.tv_sec - nanoseconds(CLOCK_REALTIME) / 1000000000), 60);
  CHECK_LT(llabs(day.tv_sec - time.tv_sec), 60);
  CHECK_LT(day.tv_usec, 1000000);
  CHECK_OK(uv_uptime(&uptime));
  CHECK_LT(fabs(uptime - atof(read_file("/proc/uptime"))), 60);
  CHECK_EQ(uv_clock_gettime((uv_clock_id)7, &time), UV_EINVAL);
  CHECK_EQ(uv_clock_gettime(UV_CLOCK_REALTIME, NULL), UV_EFAULT);
  CHECK_EQ(uv_gettimeofday(NULL), UV_EINVAL);
}

static void ignore(int number) {}

TEST(sleep_is_not_cut_short_by_signals) {
  signal(SIGALRM, ignore);
  SYS(setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL));
  uint64_t start = uv_hrtime();
  uv_sleep(20);
  CHECK_GE(uv_hrtime() - start, 20000000);
}

TEST(resource_use_grows_with_touched_memory) {
  static volatile char memory[16 << 20];
  uv_rusage_t process;
  uv_rusage_t before;
  uv_rusage_t after;
  size_t resident;
  CHECK_OK(uv_getrusage_thread(&before));
  for (size_t i = 0; i < sizeof memory; i += 4096)
    memory[i] = 1;
  CHECK_OK(uv_getrusage_thread(&after));
  CHECK_OK(uv_getrusage(&process));
  CHECK_GT(after.ru_minflt, before.ru_minflt);
  CHECK_GE(process.ru_minflt, after.ru_minflt);
  CHECK_GE(process.ru_maxrss * 1024, sizeof memory / 2);
  needs_real_kernel("an emulator makes up /proc/self/stat");
  CHECK_OK(uv_resident_set_memory(&resident));
  CHECK_GE(resident, sizeof memory / 2);
  CHECK_LT(resident, uv_get_total_memory());
}

TEST(processors) {
  uv_cpu_info_t* cpus;
  int count;
  uint64_t busy = 0;
  CHECK_OK(uv_cpu_info(&cpus, &count));
  CHECK_GE(count, uv_available_parallelism());
  CHECK_LE(count, get_nprocs_conf());
  for (int i = 0; i < count; i++) {
    CHECK_GT(strlen(cpus[i].model), 0);
    busy += cpus[i].cpu_times.user + cpus[i].cpu_times.sys + cpus[i].cpu_times.idle;
  }
  CHECK_GT(busy, 0);
  uv_free_cpu_info(cpus, count);
}

static void replace_proc_file(const char* path, const char* text) {
  char name[] = "replacement-XXXXXX";
  close(SYS(mkstemp(name)));
  write_file(name, text);
  SYS(mount(name, path, NULL, MS_BIND, NULL));
}

TEST(memory_and_load_come_from_proc) {
  double load[3];
  enter_mount_namespace();
  replace_proc_file("/proc/meminfo",
                    "MemTotal: 4000 kB\nMemFree: 1000 kB\nMemAvailable: 3000 kB\n");
  replace_proc_file("/proc/loadavg", "0.25 1.50 12.75 1/100 1234\n");
  CHECK_EQ(uv_get_total_memory(), 4000 * 1024);
  CHECK_EQ(uv_get_free_memory(), 3000 * 1024);
  uv_loadavg(load);
  note("%.2f %.2f %.2f", load[0], load[1], load[2]);
  CHECK_NOTES("0.25 1.50 12.75");
}

TEST(limits_come_from_the_control_group) {
  enter_mount_namespace();
  replace_proc_file("/proc/self/cgroup", "0::/box\n");
  SYS(mount("none", "/sys/fs/cgroup", "tmpfs", 0, NULL));
  SYS(mkdir("/sys/fs/cgroup/box", 0700));
  SYS(chdir("/sys/fs/cgroup/box"));
  write_file("cgroup.controllers", "cpu memory\n");
  write_file("memory.max", "9000000\n");
  write_file("memory.high", "max\n");
  write_file("memory.current", "1000000\n");
  write_file("cpu.max", "100000 100000\n");
  CHECK_EQ(uv_get_constrained_memory(), 9000000);
  CHECK_EQ(uv_get_available_memory(), 8000000);
  CHECK_EQ(uv_available_parallelism(), 1);
  write_file("memory.high", "500000\n");
  CHECK_EQ(uv_get_constrained_memory(), 500000);
  CHECK_EQ(uv_get_available_memory(), 0);
}

static int get_loopback_name(char* text, size_t* size) {
  return uv_if_indextoname(1, text, size);
}

static int get_loopback_id(char* text, size_t* size) {
  return uv_if_indextoiid(1, text, size);
}

TEST(network_interfaces) {
  uv_interface_address_t* interfaces;
  int count;
  enter_network_namespace();
  CHECK_OK(uv_interface_addresses(&interfaces, &count));
  CHECK_GE(count, 1);
  CHECK_STR(interfaces[0].name, "lo");
  CHECK(interfaces[0].is_internal);
  CHECK_EQ(ntohl(interfaces[0].address.address4.sin_addr.s_addr), INADDR_LOOPBACK);
  CHECK_EQ(ntohl(interfaces[0].netmask.netmask4.sin_addr.s_addr), 0xff000000);
  CHECK_OK(memcmp(interfaces[0].phys_addr, (char[6]){0}, 6));
  uv_free_interface_addresses(interfaces, count);
  check_getter(get_loopback_name, "lo");
  check_getter(get_loopback_id, "lo");
  CHECK_EQ(uv_if_indextoname(9999, (char[IF_NAMESIZE]){0}, &(size_t){IF_NAMESIZE}), UV_ENXIO);
}

TEST(shared_libraries) {
  uv_lib_t library;
  double (*root)(double);
  void* missing;
  CHECK_EQ(uv_dlopen("./missing.so", &library), -1);
  CHECK(strstr(uv_dlerror(&library), "missing.so"));
  uv_dlclose(&library);
  CHECK_OK(uv_dlopen("libm.so.6", &library));
  CHECK_OK(uv_dlsym(&library, "sqrt", (void**)&root));
  CHECK_STR(uv_dlerror(&library), "no error");
  CHECK(root(49) == 7);
  CHECK_EQ(uv_dlsym(&library, "no_such_symbol", &missing), -1);
  CHECK(strstr(uv_dlerror(&library), "no_such_symbol"));
  uv_dlclose(&library);
  CHECK_PTR(library.handle, NULL);
}

static void note_random(uv_random_t* request, int status, void* buffer, size_t length) {
  CHECK_PTR(buffer, request->data);
  note("%s:%zu", status_name(status), length);
}

TEST(random_bytes_fill_the_whole_buffer) {
  static char first[1 << 20];
  static char second[sizeof first];
  uv_random_t request = {.data = second};
  CHECK_EQ(uv_random(NULL, NULL, first, 1, 1, NULL), UV_EINVAL);
  CHECK_EQ(uv_random(NULL, NULL, first, 1ul << 31, 0, NULL), UV_E2BIG);
  CHECK_OK(uv_random(NULL, NULL, NULL, 0, 0, NULL));
  CHECK_OK(uv_random(NULL, NULL, first, sizeof first, 0, NULL));
  CHECK_OK(uv_random(LOOP, &request, second, sizeof second, 0, note_random));
  CHECK_NOTES("");
  finish_loop(LOOP);
  CHECK_NOTES("ok:1048576");
  for (size_t i = 0; i < sizeof first; i += 32) {
    CHECK(memcmp(first + i, second + i, 32) && memcmp(first + i, (char[32]){0}, 32));
    CHECK(memcmp(second + i, (char[32]){0}, 32));
  }
}
