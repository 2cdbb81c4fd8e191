// Replaces malloc and its family, which `new` and the libraries also use, to count the bytes that
// are asked for. It needs glibc.
#ifndef PERFGATE_HEAP_H
#define PERFGATE_HEAP_H

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define PERFGATE_NO_THROW __THROW  // As glibc declares them.
extern "C" {
#else
#define PERFGATE_NO_THROW
#endif

void* perfgate_real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void perfgate_real_free(void* block) __asm__("__libc_free");

struct PerfgateHeap {
  long bytes;
  long allocations;
  long peak;
};
static struct PerfgateHeap perfgate_heap_now;

// Stands just before each block.
struct PerfgateBlock {
  size_t size;
  size_t offset;  // From the start of the real block.
};

static inline struct PerfgateHeap perfgate_heap_from_now(void) {
  perfgate_heap_now.peak = perfgate_heap_now.bytes;
  return perfgate_heap_now;
}

void* memalign(size_t alignment, size_t size) PERFGATE_NO_THROW {
  const size_t offset =
      alignment > sizeof(struct PerfgateBlock) ? alignment : sizeof(struct PerfgateBlock);
  char* const real =
      size > SIZE_MAX - offset ? NULL : (char*)perfgate_real_memalign(offset, size + offset);
  if (!real) return NULL;
  struct PerfgateBlock* const block = (struct PerfgateBlock*)(void*)(real + offset) - 1;
  block->size = size;
  block->offset = offset;

  __atomic_add_fetch(&perfgate_heap_now.allocations, 1, __ATOMIC_RELAXED);
  const long bytes = __atomic_add_fetch(&perfgate_heap_now.bytes, (long)size, __ATOMIC_RELAXED);
  long peak = __atomic_load_n(&perfgate_heap_now.peak, __ATOMIC_RELAXED);
  while (peak < bytes && !__atomic_compare_exchange_n(&perfgate_heap_now.peak, &peak, bytes, 0,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return real + offset;
}

size_t malloc_usable_size(void* ptr) PERFGATE_NO_THROW {
  return ptr ? ((struct PerfgateBlock*)ptr - 1)->size : 0;
}

void free(void* ptr) PERFGATE_NO_THROW {
  if (!ptr) return;
  __atomic_sub_fetch(&perfgate_heap_now.bytes, (long)malloc_usable_size(ptr), __ATOMIC_RELAXED);
  perfgate_real_free((char*)ptr - ((struct PerfgateBlock*)ptr - 1)->offset);
}

void* malloc(size_t size) PERFGATE_NO_THROW {
  return memalign(1, size);
}

void* calloc(size_t nmemb, size_t size) PERFGATE_NO_THROW {
  void* const ptr = size != 0 && nmemb > SIZE_MAX / size ? NULL : memalign(1, nmemb * size);
  return ptr ? memset(ptr, 0, nmemb * size) : NULL;
}

void* realloc(void* ptr, size_t size) PERFGATE_NO_THROW {
  if (ptr && size == 0) {
    free(ptr);
    return NULL;
  }
  void* const moved = memalign(1, size);
  if (!moved || !ptr) return moved;
  memcpy(moved, ptr, size < malloc_usable_size(ptr) ? size : malloc_usable_size(ptr));
  free(ptr);
  return moved;
}

void* aligned_alloc(size_t alignment, size_t size) PERFGATE_NO_THROW {
  return memalign(alignment, size);
}

int posix_memalign(void** memptr, size_t alignment, size_t size) PERFGATE_NO_THROW {
  *memptr = memalign(alignment, size);
  return *memptr ? 0 : ENOMEM;
}

void* valloc(size_t size) PERFGATE_NO_THROW {
  return memalign(65536, size);  // No smaller than a page.
}

void* pvalloc(size_t size) PERFGATE_NO_THROW {
  return valloc((size + 65535) & ~(size_t)65535);
}

#ifdef __cplusplus
}
#endif

#endif
