/* What the reports need of C besides columns. */
#ifndef RS_BINDING_WRITERS_H
#define RS_BINDING_WRITERS_H

#include <ruby.h>

#include "util/base.h"

void rs_add_json(rs_buffer_t *out, VALUE value);
void rs_define_writers(void);

#endif
