/* Any bytes as SQL: the result must fit and hold no NUL. And any bytes as a string's value: the result must be that of
 * every other value. */
#include "tables/sql.h"

static rs_sql_text_t
without_values(const void *sql, size_t size, rs_sql_dialect_t dialect)
{
    rs_sql_text_t text;

    rs_sql_remove_values(sql, size, dialect, &text);
    if (text.size > RS_SQL_MAX_SIZE + strlen("...") || memchr(text.bytes, 0, text.size)) abort();
    return text;
}

/* Quotes as the dialect's drivers do. */
static void
check_value_is_removed(const uint8_t *value, size_t size, rs_sql_dialect_t dialect)
{
    static const char EXPECTED[] = "SELECT a FROM t WHERE b = ? AND c";
    rs_buffer_t sql = {0};

    rs_buffer_add_text(&sql, "SELECT a FROM t WHERE b = '");
    for (size_t i = 0; i < size; i++) {
        if (value[i] == '\'' || (value[i] == '\\' && dialect == RS_SQL_MYSQL)) rs_buffer_add(&sql, value + i, 1);
        rs_buffer_add(&sql, value + i, 1);
    }
    rs_buffer_add_text(&sql, "' AND c");

    rs_sql_text_t text = without_values(sql.bytes, sql.size, dialect);
    if (text.size != strlen(EXPECTED) || memcmp(text.bytes, EXPECTED, text.size) != 0) abort();
    rs_buffer_free(&sql);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    for (rs_sql_dialect_t dialect = RS_SQL_UNKNOWN; dialect <= RS_SQL_SQLITE; dialect++) {
        without_values(bytes, size, dialect);
        if (dialect != RS_SQL_UNKNOWN) check_value_is_removed(bytes, size, dialect);
    }
    return 0;
}
