#include <stdbool.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "tree.h"

// The part of tree-sitter's C API that we call. go-tree-sitter links the
// library, but its header is not on our include path.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;

void ts_set_allocator(void *, void *, void *, void *);
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void ts_parser_set_timeout_micros(void *, uint64_t);
void ts_parser_set_cancellation_flag(void *, const size_t *);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
void ts_tree_delete(void *);
TSNode ts_tree_root_node(const void *);
uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

// A parse stays on one thread. What it has asked for, freed or not, bounds what it holds.
static _Thread_local struct { uint64_t asked, limit; size_t exceeded; } memory;

static void *counted(void *block, size_t size) {
  if (size && !block) abort(); // as tree-sitter's own allocator does
  memory.asked += size;
  if (memory.asked > memory.limit) memory.exceeded = 1;
  return block;
}

static void *counted_malloc(size_t size) { return counted(malloc(size), size); }
static void *counted_calloc(size_t count, size_t size) { return counted(calloc(count, size), count * size); }
static void *counted_realloc(void *block, size_t size) { return counted(realloc(block, size), size); }

void use_c_allocator(void) { ts_set_allocator(counted_malloc, counted_calloc, counted_realloc, free); }

// Otherwise every thread that once parsed a large file would keep its peak.
static void release_memory(void) {
#ifdef __GLIBC__
  if (memory.asked > (8 << 20)) malloc_trim(0);
#endif
}

// flatten lists the named nodes in document order, down to a depth.
static int32_t flatten(TSNode root, flat_node *nodes, int32_t max_depth) {
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  int32_t count = 0, parent = -1, depth = 0;
  for (;;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    if (ts_node_is_named(node)) {
      nodes[count] = (flat_node){
          .symbol = ts_node_symbol(node),
          .field = ts_tree_cursor_current_field_id(&cursor),
          .parent = parent,
          .after = count + 1,
          .start = ts_node_start_byte(node),
          .end = ts_node_end_byte(node),
      };
      count++;
      if (depth < max_depth && ts_tree_cursor_goto_first_child(&cursor)) {
        depth++;
        parent = count - 1;
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (!ts_tree_cursor_goto_parent(&cursor)) {
        ts_tree_cursor_delete(&cursor);
        return count;
      }
      depth--;
      nodes[parent].after = count;
      parent = nodes[parent].parent;
    }
  }
}

flat_tree parse_flat(const void *grammar, const char *source, uint32_t length, parse_limits limits) {
  flat_tree flat = {0};
  memory.asked = memory.exceeded = 0;
  memory.limit = limits.bytes;
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, grammar);
  ts_parser_set_timeout_micros(parser, limits.micros);
  ts_parser_set_cancellation_flag(parser, &memory.exceeded);
  void *tree = ts_parser_parse_string(parser, NULL, source, length);
  ts_parser_delete(parser);
  if (tree) {
    TSNode root = ts_tree_root_node(tree);
    flat.nodes = malloc(ts_node_descendant_count(root) * sizeof(flat_node));
    if (flat.nodes) flat.count = flatten(root, flat.nodes, limits.depth);
    ts_tree_delete(tree);
  }
  release_memory();
  return flat;
}
