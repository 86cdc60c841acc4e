#include <stdint.h>

// flat_node has the layout of the Go type node.
typedef struct {
  uint16_t symbol, field;
  int32_t parent, after, start, end;
} flat_node;

typedef struct {
  flat_node *nodes; // the caller frees it; NULL when the parse timed out
  int32_t count;
} flat_tree;

void use_c_allocator(void);
flat_tree parse_flat(const void *grammar, const char *source, uint32_t length, uint64_t timeout_micros);
