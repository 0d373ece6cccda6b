/* Writes what was read from another process into a document. */
#ifndef RS_REMOTE_WRITING_H
#define RS_REMOTE_WRITING_H

#include "format/document.h"
#include "remote/code.h"

/* Makes the bytes valid UTF-8. */
void rs_remote_put_text(rs_buffer_t *doc, const char *key, const void *bytes, size_t size);
/* The "functions" table of a profile. */
void rs_remote_put_functions(rs_buffer_t *doc, const rs_remote_codes_t *codes);

#endif
