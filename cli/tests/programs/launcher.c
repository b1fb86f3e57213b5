/* Starts a program with an empty environment, or with many variables, in the way that is named. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

static void on_end(uv_process_t* process, int64_t status, int signal) {
  (void)process;
  exit(status != 0 || signal != 0);
}

static int with_libuv(char** command, char** environment) {
  uv_stdio_container_t streams[3];
  for (int fd = 0; fd < 3; fd++)
    streams[fd] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = fd};
  uv_process_options_t options = {.exit_cb = on_end, .file = command[0], .args = command};
  options.env = environment;
  options.stdio = streams;
  options.stdio_count = 3;
  uv_process_t process;
  return uv_spawn(uv_default_loop(), &process, &options) || uv_run(uv_default_loop(), 0);
}

int main(int count, char** arguments) {
  static char* environment[2000];
  if (count < 4)
    return 2;
  const char* way = arguments[1];
  char** command = arguments + 3;
  for (int i = 0; i < atoi(arguments[2]); i++)
    if (asprintf(&environment[i], "NAME%d=value", i) < 0)
      return 1;

  pid_t child = 0;
  int status = 1;
  if (strcmp(way, "uv_spawn") == 0)
    return with_libuv(command, environment);
  if (strcmp(way, "execve") == 0)
    execve(command[0], command, environment);
  if (strcmp(way, "execvpe") == 0)
    execvpe(command[0], command, environment);
  if (strcmp(way, "posix_spawn") == 0)
    posix_spawn(&child, command[0], NULL, NULL, command, environment);
  if (strcmp(way, "posix_spawnp") == 0)
    posix_spawnp(&child, command[0], NULL, NULL, command, environment);
  environ = environment;
  if (strcmp(way, "execv") == 0)
    execv(command[0], command);
  if (strcmp(way, "execvp") == 0)
    execvp(command[0], command);
  waitpid(child, &status, 0);
  return status != 0;
}
