/* The work that the file rows and their floors both do. */
#ifndef FILES_H
#define FILES_H

#include "bench.h"

enum { FILE_SIZE = 4096, WRITE_SIZE = 100, WRITES_PER_FILE = 10000 };

/* Writes wrap round, so that the faster library does not make a larger file. */
static inline int64_t offset_of_write(int64_t number) {
  return number % WRITES_PER_FILE * WRITE_SIZE;
}

#endif
