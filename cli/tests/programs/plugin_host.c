/* Loads a plug-in and calls its entry. */
#include <dlfcn.h>

int main(int count, char** arguments) {
  int (*entry)(void) = (int (*)(void))dlsym(dlopen(arguments[count - 1], RTLD_NOW), "entry");
  return entry();
}
