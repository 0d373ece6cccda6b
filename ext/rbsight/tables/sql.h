/* Takes the values out of SQL, so that a profile holds no user's data and equal queries have equal text. */
#ifndef RS_TABLES_SQL_H
#define RS_TABLES_SQL_H

#include "util/base.h"

/* Where the dialect is unknown, whatever might be a value in one of the others is taken for one. */
typedef enum { RS_SQL_UNKNOWN, RS_SQL_POSTGRESQL, RS_SQL_MYSQL, RS_SQL_SQLITE } rs_sql_dialect_t;

enum { RS_SQL_MAX_SIZE = 2000 };

typedef struct {
    char bytes[RS_SQL_MAX_SIZE + sizeof("...")];
    size_t size;
} rs_sql_text_t;

/* Each value, placeholder or list of them becomes "?". Comments go, and white space becomes one space. Text past the
 * limit becomes "...". The result has no NUL, not even at its end. */
void rs_sql_remove_values(const char *sql, size_t size, rs_sql_dialect_t dialect, rs_sql_text_t *out);

#endif
