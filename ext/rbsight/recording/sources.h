/* The source lines that a profile carries: from files, from eval and from -e. Allocates no object. */
#ifndef RS_RECORDING_SOURCES_H
#define RS_RECORDING_SOURCES_H

#include "recording/names.h"

typedef struct {
    uint32_t text;                 /* in `texts` */
    int32_t first_line;            /* the number of the text's first line */
    size_t first_mark, line_count; /* in `marks` */
    uint32_t earlier;              /* another script with the same file name, plus one */
} rs_script_t;

typedef struct {
    rs_pool_t texts; /* UTF-8, with plain line feeds */
    RS_VECTOR(rs_script_t) scripts;
    RS_VECTOR(uint32_t) marks; /* where every so many lines of each script start */
    rs_map_t files;            /* a file's name + 1 => its script + 1, or 0 if it could not be read */
    rs_map_t evals;            /* a file's name + 1 => the latest script given that name, plus one */
    rs_pool_t known;           /* a digest of each eval, as the same one may run again and again */
    size_t eval_bytes;
    bool evals_lost;
} rs_sources_t;

typedef struct {
    int32_t first, last;
} rs_lines_t;

/* Keeps the text of a script that is in no file, up to a few megabytes in all. */
void rs_sources_add_script(rs_sources_t *sources, uint32_t file, int first_line, VALUE text);
/* Takes the data of a script_compiled event. Needs RS_VM_FRAMES. */
void rs_sources_note_compiled(rs_sources_t *sources, rs_names_t *names, VALUE data);
/* A short method whole, and of a long one the lines around `line`. Outside methods, where programs keep their keys and
 * settings, only that line. */
rs_lines_t rs_sources_lines_to_show(const rs_function_t *function, int line);
/* Writes a row of the sources table, unless the text is not known for certain. */
void rs_sources_write(rs_sources_t *sources, const rs_names_t *names, const rs_function_t *function, rs_lines_t lines,
                      uint32_t exported_function, rs_buffer_t *doc);
void rs_sources_free(rs_sources_t *sources);

#endif
