/* Whose code a source file holds. It goes by the path alone, since a profile may come from another machine. */
#ifndef RS_TABLES_ORIGIN_H
#define RS_TABLES_ORIGIN_H

#include "util/base.h"

typedef enum { RS_ORIGIN_APP, RS_ORIGIN_GEM, RS_ORIGIN_STANDARD_LIBRARY, RS_ORIGIN_CORE } rs_origin_t;

/* `installed`, unless NULL, gets the size of the start of the path that only says where a library is installed. */
rs_origin_t rs_origin_of(const char *path, size_t *installed);

#endif
