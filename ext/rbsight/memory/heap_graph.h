/* Every object that the program can reach, as a graph. The walk is breadth first, from the constants and globals and
 * then from the threads, so each object gets the shortest path in words that the program knows. */
#ifndef RS_MEMORY_HEAP_GRAPH_H
#define RS_MEMORY_HEAP_GRAPH_H

#include "recording/names.h"
#include "tables/holder_tree.h"
#include "vm/references.h"

/* What a row's `type` stands for. The strings are the recording's. */
typedef struct {
    uint32_t class_name;
    uint32_t file; /* of a block */
    int32_t line;
} rs_object_type_t;

typedef struct {
    rs_graph_t graph;
    RS_VECTOR(VALUE) objects;
    RS_VECTOR(uint32_t) rows; /* of `tree`, whose names are strings of the recording */
    rs_holder_tree_t tree;
    rs_pool_t types;
    rs_map_t regions; /* of the address space: where the nodes of each one's objects are in `nodes` */
    RS_VECTOR(uint32_t) nodes;
    bool is_cut; /* past its limit or the memory, objects were left out */
} rs_heap_graph_t;

/* Needs what vm/references.h does. False when memory runs out. */
bool rs_heap_graph_build(rs_heap_graph_t *heap, rs_names_t *names, size_t max_objects);
/* 0 for an object that is not in it. */
uint32_t rs_heap_graph_find(const rs_heap_graph_t *heap, VALUE object);
/* Frees what that needs. */
void rs_heap_graph_drop_index(rs_heap_graph_t *heap);
/* Frees all but the tree and its types. */
void rs_heap_graph_drop_objects(rs_heap_graph_t *heap);
void rs_heap_graph_free(rs_heap_graph_t *heap);

#endif
