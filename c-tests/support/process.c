/* Helpers for looking at the process, and for isolating it. */
#include "test.h"

#include <dirent.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/wait.h>

static int count_entries(const char* path) {
  int count = 0;
  DIR* folder = opendir(path);
  CHECK(folder);
  for (struct dirent* entry; (entry = readdir(folder));)
    count += entry->d_name[0] != '.';
  closedir(folder);
  return count;
}

int count_descriptors(void) {
  int used_for_counting = 1;
  return count_entries("/proc/self/fd") - used_for_counting;
}

int count_threads(void) {
  return count_entries("/proc/self/task");
}

bool is_open(int descriptor) {
  return fcntl(descriptor, F_GETFD) != -1;
}

void write_file(const char* path, const char* text) {
  int file = SYS(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644));
  CHECK_EQ(SYS(write(file, text, strlen(text))), strlen(text));
  close(file);
}

const char* read_file(const char* path) {
  static char text[8192];
  int file = SYS(open(path, O_RDONLY));
  text[SYS(read(file, text, sizeof text - 1))] = '\0';
  close(file);
  return text;
}

void in_child(void (*body)(void)) {
  int status;
  pid_t child = SYS(fork());
  if (child == 0) {
    body();
    _exit(0);
  }
  SYS(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)));
  CHECK_EQ(status, 0);
}

static void map_to_root(const char* path, unsigned id) {
  char line[32];
  snprintf(line, sizeof line, "0 %u 1", id);
  write_file(path, line);
}

/* An ordinary user first becomes root of a user namespace. */
static void enter_namespace(int kind) {
  uid_t user = geteuid();
  gid_t group = getegid();
  if (unshare(kind) == 0)
    return;
  if (unshare(CLONE_NEWUSER | kind) != 0)
    skip("cannot make a namespace");
  write_file("/proc/self/setgroups", "deny");
  map_to_root("/proc/self/uid_map", user);
  map_to_root("/proc/self/gid_map", group);
}

void enter_network_namespace(void) {
  enter_namespace(CLONE_NEWNET);
  struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_MULTICAST};
  int control = SYS(socket(AF_INET, SOCK_DGRAM, 0));
  SYS(ioctl(control, SIOCSIFFLAGS, &request));
  close(control);
}

void enter_mount_namespace(void) {
  enter_namespace(CLONE_NEWNS);
  SYS(mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

static bool another_thread_is_awake(void) {
  bool awake = false;
  DIR* threads = opendir("/proc/self/task");
  CHECK(threads);
  for (struct dirent* entry; (entry = readdir(threads));) {
    char path[64];
    int id = atoi(entry->d_name);
    snprintf(path, sizeof path, "/proc/self/task/%d/status", id);
    if (id != 0 && id != gettid())
      awake |= !strstr(read_file(path), "State:\tS");
  }
  closedir(threads);
  return awake;
}

void wait_until_other_threads_sleep(void) {
  do {
    usleep(20000);
  } while (another_thread_is_awake());
}

void replace_system_settings(void) {
  enter_mount_namespace();
  SYS(mount("none", "/etc", "tmpfs", 0, NULL));
  /* A name service cache would answer from the real files. */
  if (access("/var/run/nscd", F_OK) == 0)
    SYS(mount("none", "/var/run/nscd", "tmpfs", 0, NULL));
}
