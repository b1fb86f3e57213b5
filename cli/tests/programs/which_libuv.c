/* Runs a loop, and prints the file that uv_run came from. */
#include <dlfcn.h>
#include <stdio.h>
#include <uv.h>

#ifdef NEEDS_MORE
int uv_from_the_future(void);
#endif

int main(void) {
  Dl_info library;
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  dladdr((void*)uv_run, &library);
#ifdef NEEDS_MORE
  uv_from_the_future();
#endif
  puts(library.dli_fname);
  return 0;
}
