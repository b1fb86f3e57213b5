/* Terminals, on a pseudo-terminal that each case opens. */
#include "test.h"

#include <sys/ioctl.h>
#include <termios.h>

static uv_tty_t tty;
static int controller;
static int terminal;

static void open_terminal(void) {
  controller = SYS(posix_openpt(O_RDWR | O_NOCTTY));
  SYS(unlockpt(controller));
  terminal = SYS(open(ptsname(controller), O_RDWR | O_NOCTTY));
  CHECK_OK(uv_tty_init(LOOP, &tty, dup(terminal), 0));
}

static void note_settings(void) {
  struct termios settings;
  SYS(tcgetattr(terminal, &settings));
  note("[%s%s%s%s]", settings.c_lflag & ICANON ? "L" : "", settings.c_lflag & ECHO ? "E" : "",
       settings.c_lflag & ISIG ? "S" : "", settings.c_oflag & OPOST ? "O" : "");
}

TEST(it_is_reopened_so_that_other_users_stay_blocking) {
  open_terminal();
  CHECK(fcntl(descriptor_of(&tty), F_GETFL) & O_NONBLOCK);
  CHECK(!(fcntl(terminal, F_GETFL) & O_NONBLOCK));
  CHECK(uv_is_readable(STREAM(&tty)) && uv_is_writable(STREAM(&tty)));
  finish_loop(LOOP);
}

TEST(reads_and_writes) {
  uv_write_t writing;
  char text[8] = "";
  open_terminal();
  CHECK_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  CHECK_OK(write_text(&writing, &tty, "!"));
  CHECK_EQ(read(controller, text, sizeof text), 1);
  CHECK_STR(text, "!");
  SYS(write(controller, "k", 1));
  CHECK_OK(uv_read_start(STREAM(&tty), alloc_static, note_read));
  RUN_UNTIL(noted(" k"));
  CHECK_NOTES("write:ok k");
  close(controller);
  RUN_UNTIL(noted("read:E"));
  finish_loop(LOOP);
}

TEST(modes) {
  uv_tty_mode_t modes[] = {UV_TTY_MODE_RAW, UV_TTY_MODE_IO, UV_TTY_MODE_RAW_VT, UV_TTY_MODE_NORMAL};
  open_terminal();
  for (int i = 0; i < COUNT(modes); i++) {
    CHECK_OK(uv_tty_set_mode(&tty, modes[i]));
    note_settings();
  }
  CHECK_NOTES("[O] [] [O] [LESO]");
  finish_loop(LOOP);
}

TEST(reset_mode_restores_the_terminal_and_keeps_errno) {
  CHECK_OK(uv_tty_reset_mode());
  open_terminal();
  CHECK_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  errno = EDOM;
  CHECK_OK(uv_tty_reset_mode());
  CHECK_EQ(errno, EDOM);
  note_settings();
  CHECK_NOTES("[LESO]");
  finish_loop(LOOP);
}

TEST(close_restores_the_terminal) {
  open_terminal();
  CHECK_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  finish_loop(LOOP);
  note_settings();
  CHECK_NOTES("[LESO]");
  CHECK_OK(uv_tty_reset_mode());
}

TEST(window_size) {
  int width;
  int height;
  open_terminal();
  SYS(ioctl(controller, TIOCSWINSZ, &(struct winsize){.ws_row = 43, .ws_col = 132}));
  CHECK_OK(uv_tty_get_winsize(&tty, &width, &height));
  CHECK_EQ(width, 132);
  CHECK_EQ(height, 43);
  finish_loop(LOOP);
}

TEST(descriptors_that_are_not_terminals) {
  int ends[2];
  int size;
  CHECK_EQ(uv_tty_init(LOOP, &tty, SYS(creat("plain", 0600)), 0), UV_EINVAL);
  CHECK_EQ(uv_tty_init(LOOP, &tty, -1, 0), UV_EINVAL);
  SYS(pipe(ends));
  CHECK_OK(uv_tty_init(LOOP, &tty, ends[0], 0));
  CHECK(uv_is_readable(STREAM(&tty)) && !uv_is_writable(STREAM(&tty)));
  CHECK_EQ(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW), UV_ENOTTY);
  CHECK_EQ(uv_tty_get_winsize(&tty, &size, &size), UV_ENOTTY);
  finish_loop(LOOP);
}

TEST(the_virtual_terminal_state_belongs_to_windows) {
  uv_tty_vtermstate_t state;
  uv_tty_set_vterm_state(UV_TTY_SUPPORTED);
  CHECK_EQ(uv_tty_get_vterm_state(&state), UV_ENOTSUP);
}

TEST(guess_handle) {
  int ends[2];
  open_terminal();
  SYS(pipe(ends));
  CHECK_EQ(uv_guess_handle(terminal), UV_TTY);
  CHECK_EQ(uv_guess_handle(ends[0]), UV_NAMED_PIPE);
  CHECK_EQ(uv_guess_handle(SYS(creat("plain", 0600))), UV_FILE);
  CHECK_EQ(uv_guess_handle(SYS(open("/dev/null", O_RDONLY))), UV_FILE);
  CHECK_EQ(uv_guess_handle(SYS(socket(AF_UNIX, SOCK_STREAM, 0))), UV_NAMED_PIPE);
  CHECK_EQ(uv_guess_handle(SYS(socket(AF_INET, SOCK_STREAM, 0))), UV_TCP);
  CHECK_EQ(uv_guess_handle(SYS(socket(AF_INET, SOCK_DGRAM, 0))), UV_UDP);
  CHECK_EQ(uv_guess_handle(SYS(socket(AF_UNIX, SOCK_DGRAM, 0))), UV_UNKNOWN_HANDLE);
  CHECK_EQ(uv_guess_handle(SYS(open(".", O_RDONLY))), UV_UNKNOWN_HANDLE);
  CHECK_EQ(uv_guess_handle(900), UV_UNKNOWN_HANDLE);
  CHECK_EQ(uv_guess_handle(-1), UV_UNKNOWN_HANDLE);
  finish_loop(LOOP);
}
