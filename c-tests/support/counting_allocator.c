/* An allocator for the library that counts its blocks, and fails when a fault says so. */

#include "faults.h"

atomic_long allocations;
atomic_long outstanding;

/* Blocks start past a mark, so that a block given to the wrong allocator is noticed. */
enum { HEADER = 16, MARK = 0x5eed };

static void* counted_realloc(void* block, size_t size) {
  if (fault_strikes(ALLOCATION)) {
    errno = ENOMEM;
    return NULL;
  }
  int* header = block ? (int*)((char*)block - HEADER) : NULL;
  CHECK(!header || *header == MARK);
  header = realloc(header, HEADER + size);
  *header = MARK;
  allocations++;
  outstanding += !block;
  return (char*)header + HEADER;
}

static void* counted_malloc(size_t size) {
  return counted_realloc(NULL, size);
}

static void* counted_calloc(size_t count, size_t size) {
  void* block = counted_malloc(count * size);
  return block ? memset(block, 0, count * size) : NULL;
}

void counted_free(void* block) {
  if (!block)
    return;
  int* header = (int*)((char*)block - HEADER);
  CHECK_EQ(*header, MARK);
  outstanding--;
  free(header);
}

void count_allocations(void) {
  CHECK_OK(uv_replace_allocator(counted_malloc, counted_realloc, counted_calloc, counted_free));
}
