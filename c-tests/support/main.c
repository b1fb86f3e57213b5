/* Runs one case, and reports how it ended. Usage: AREA CASE */
#include "test.h"

#include <dlfcn.h>
#include <stdarg.h>

enum { SKIPPED = 77 };

static struct {
  const char* name;
  void (*body)(void);
} cases[256];
static int case_count;
char** program_arguments;

void register_case(const char* name, void (*body)(void)) {
  CHECK_LT(case_count, COUNT(cases));
  cases[case_count].name = name;
  cases[case_count].body = body;
  case_count++;
}

void skip(const char* reason) {
  fprintf(stderr, "%s\n", reason);
  _exit(SKIPPED);
}

void needs_root(void) {
  if (geteuid() != 0)
    skip("needs root");
}

void needs_real_kernel(const char* why_not_an_emulator) {
  if (getenv("C_TESTS_RUNNER"))
    skip(why_not_an_emulator);
}

void needs_no_sanitizer(const char* why) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip(why);
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  skip(why);
#endif
#endif
}

void fail_at(const char* file, int line, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s:%d: ", file, line);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  /* Unlike exit, this does not wait for pool threads that may be stuck. */
  _exit(1);
}

static const char* describe(__int128 value, char text[static 100]) {
  if (value >= 0)
    snprintf(text, 100, "%llu", (unsigned long long)value);
  else if (value < -1 && value >= -EHWPOISON)
    snprintf(text, 100, "%d (%s)", (int)value, strerror((int)-value));
  else
    snprintf(text, 100, "%lld", (long long)value);
  return text;
}

void fail_comparison(const char* file, int line, const char* text, __int128 left, __int128 right) {
  char left_text[100];
  char right_text[100];
  fail_at(file, line, "%s\n  left:  %s\n  right: %s", text, describe(left, left_text),
          describe(right, right_text));
}

void check_strings(const char* file, int line, const char* text, const char* actual,
                   const char* expected) {
  if (!actual || strcmp(actual, expected) != 0)
    fail_at(file, line, "%s\n  actual:   %s\n  expected: %s", text, actual ? actual : "NULL",
            expected);
}

long check_system_call(const char* file, int line, const char* text, long result) {
  if (result < 0)
    fail_at(file, line, "%s: %s", text, strerror(errno));
  return result;
}

static char notes[8192];

void note(const char* format, ...) {
  size_t used = strlen(notes);
  if (used > 0)
    notes[used++] = ' ';
  va_list arguments;
  va_start(arguments, format);
  size_t added = vsnprintf(notes + used, sizeof notes - used, format, arguments);
  va_end(arguments);
  if (used + added >= sizeof notes - 1)
    FAIL("too many notes: %.300s", notes);
}

const char* take_notes(void) {
  static char taken[sizeof notes];
  strcpy(taken, notes);
  notes[0] = '\0';
  return taken;
}

bool noted(const char* text) {
  return strstr(notes, text) != NULL;
}

static void check_which_library_was_loaded(const char* expected) {
  Dl_info symbol;
  char path[PATH_MAX];
  CHECK(dladdr((void*)uv_version, &symbol));
  CHECK_STR(realpath(symbol.dli_fname, path), expected);
}

int main(int argc, char** argv) {
  const char* library = getenv("C_TESTS_EXPECTED_LIBRARY");
  const char* expected_cases = getenv("C_TESTS_EXPECTED_CASES");
  if (library)
    check_which_library_was_loaded(library);
  if (expected_cases)
    CHECK_EQ(case_count, atoi(expected_cases));

  CHECK_EQ(argc, 2);
  for (int i = 0; i < case_count; i++) {
    if (strcmp(cases[i].name, argv[1]) == 0) {
      program_arguments = argv;
      cases[i].body();
      return 0;
    }
  }
  FAIL("no case is named %s", argv[1]);
}
