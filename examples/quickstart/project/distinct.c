// Counts the distinct keys in a pseudo-random stream, with a chained hash table.

#include <stdint.h>
#include <stdio.h>

enum { bucket_count = 65536, key_count = 50000, stream_length = 4000000 };

struct Node {
  uint32_t key;
  struct Node* next;
};

static struct Node nodes[key_count];
static struct Node* buckets[bucket_count];

int main(void) {
  uint32_t state = 1;
  int distinct = 0;
  for (int i = 0; i < stream_length; ++i) {
    state = state * 1664525U + 1013904223U;
    const uint32_t key = (state >> 8) % key_count;
    struct Node** link = &buckets[key % bucket_count];
    while (*link != NULL && (*link)->key != key) link = &(*link)->next;
    if (*link == NULL) {
      *link = &nodes[distinct++];
      (*link)->key = key;
    }
  }
  printf("%d distinct keys\n", distinct);
  return 0;
}
