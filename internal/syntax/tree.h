#include <stdint.h>

// flat_node has the layout of the Go type node.
typedef struct {
  uint16_t symbol, field;
  int32_t parent, after, start, end;
} flat_node;

typedef struct {
  flat_node *nodes; // the caller frees it; NULL when the parse hit a limit
  int32_t count;
} flat_tree;

typedef struct {
  uint64_t micros, bytes;
  int32_t depth;
} parse_limits;

void use_c_allocator(void);
flat_tree parse_flat(const void *grammar, const char *source, uint32_t length, parse_limits limits);
