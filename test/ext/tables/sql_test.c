#include "tables/sql.h"

#include "../check.h"

static rs_sql_text_t
without_values(const char *sql, size_t size, rs_sql_dialect_t dialect)
{
    char *copy = (char *)exact_copy(sql, size);
    rs_sql_text_t text;

    rs_sql_remove_values(copy, size, dialect, &text);
    free(copy);
    CHECK(text.size < sizeof(text.bytes) && !memchr(text.bytes, 0, text.size));
    text.bytes[text.size] = '\0';
    return text;
}

static void
expect(rs_sql_dialect_t dialect, const char *sql, const char *expected)
{
    rs_sql_text_t text = without_values(sql, strlen(sql), dialect);

    if (strcmp(text.bytes, expected) != 0) (void)fprintf(stderr, "dialect %d made: %s\n", dialect, text.bytes);
    CHECK(strcmp(text.bytes, expected) == 0);
}

static void
test_every_dialect(rs_sql_dialect_t dialect)
{
    static const char *const CASES[][2] = {
        {"", ""},
        {"a = 'it''s' AND b = ''", "a = ? AND b = ?"},
        {"t1.c2 > 1.5e-3 OR c < -7 OR d = .5 OR e = 0xFF OR f = a - 1",
         "t1.c2 > ? OR c < ? OR d = ? OR e = ? OR f = a - ?"},
        {"id IN (1, 2,3 , -4, NULL) AND k IN ( 'a', 'b' )", "id IN (?) AND k IN (?)"},
        {"id IN ($1, $2) OR id IN (?, ?) OR id = ?3", "id IN (?) OR id IN (?) OR id = ?"},
        {"(a, b) IN ((1, 2), (3, 4), (5, 6))", "(a, b) IN ((?))"},
        {"VALUES (1, NOW(), 'a'), (2, NOW(), 'b'),(3, NOW(), 'c')", "VALUES (?, NOW(), ?)"},
        {"a = TRUE AND b IS NULL AND c IS NOT NULL", "a = ? AND b IS NULL AND c IS NOT NULL"},
        {"x'1F' = N'a' OR _utf8'b' = DATE '2020-01-01'", "? = ? OR ? = DATE ?"},
        {"SELECT\n\t a /* id='7' */ FROM b -- it's me\n LIMIT 1", "SELECT a FROM b LIMIT ?"},
        {"a = '-- /*' AND b = 'open", "a = ? AND b = ?"},
        {"a = E'it\\\\' AND b = $x$ it's $$ $x$ AND c = $$d$$", "a = ? AND b = ? AND c = ?"},
        {"a = q'[it's]' AND b = 1", "a = ? AND b = ?"},
        {"SELECT `it's 1` FROM caf\xC3\xA9", "SELECT `it's 1` FROM caf\xC3\xA9"},
        {"a = ANY(ARRAY[1, 2])", "a = ANY(ARRAY[?])"},
    };

    for (size_t i = 0; i < RS_LENGTH(CASES); i++) expect(dialect, CASES[i][0], CASES[i][1]);
}

static void
test_quoting(void)
{
    expect(RS_SQL_MYSQL, "a = 'it\\'s' AND b = \"x\\\"y\" # z'\n AND c = 1--2", "a = ? AND b = ? AND c = ?-?");
    expect(RS_SQL_POSTGRESQL, "\"a 1\" = \"b\" AND c = 'x\\' AND d = E'\\'y' AND e #> '{f}'",
           "\"a 1\" = \"b\" AND c = ? AND d = ? AND e #> ?");
    expect(RS_SQL_POSTGRESQL, "a /* b /* c */ it's */ = 'd'::text", "a = ?::text");
    expect(RS_SQL_SQLITE, "\"t\".\"a\" = \"u\".\"b\" AND \"c\" = \"bob\" AND [it's] IN (\"x\", \"y\") AND d = 'e\\'",
           "\"t\".\"a\" = \"u\".\"b\" AND \"c\" = ? AND [it's] IN (?) AND d = ?");
    expect(RS_SQL_SQLITE, "a IN (SELECT \"b\" FROM \"c\")", "a IN (SELECT \"b\" FROM \"c\")");
    expect(RS_SQL_SQLITE, "INSERT INTO \"t\" (\"a\") VALUES (\"x\"), (\"y\")", "INSERT INTO \"t\" (\"a\") VALUES (?)");
    expect(RS_SQL_UNKNOWN, "a = 'x\\' AND b = 'secret'", "a = ?");
    expect(RS_SQL_UNKNOWN, "a = 'x\\' secret' AND b = \"secret\"", "a = ?");
}

static void
test_long_text(void)
{
    rs_buffer_t list = {0}, names = {0};

    rs_buffer_add_text(&list, "id IN (0");
    for (int i = 0; i < 100000; i++) rs_buffer_add_text(&list, ", 12");
    rs_buffer_add_text(&list, ") LIMIT 1");
    for (int i = 0; i < 1000; i++) rs_buffer_add_text(&names, "name, ");
    CHECK(!strcmp(without_values((char *)list.bytes, list.size, RS_SQL_SQLITE).bytes, "id IN (?) LIMIT ?"));

    rs_sql_text_t cut = without_values((char *)names.bytes, names.size, RS_SQL_SQLITE);
    CHECK(cut.size > RS_SQL_MAX_SIZE - 10 && !strcmp(cut.bytes + cut.size - 3, "..."));
    rs_buffer_free(&list);
    rs_buffer_free(&names);
}

/* Whatever a string holds, none of it is left; and whatever the text, the scanner stays inside it. */
static void
test_random_text(rs_sql_dialect_t dialect)
{
    static const char ALPHABET[] = "'\"`\\$-/*#[](),? \n\0qe1.Z";

    for (int round = 0; round < 5000; round++) {
        char noise[24], sql[2 * sizeof(noise) + 16] = "a = '";
        size_t noise_size = random_below(sizeof(noise)), size = strlen(sql);

        for (size_t i = 0; i < noise_size; i++) {
            sql[size++] = noise[i] = ALPHABET[random_below(sizeof(ALPHABET) - 1)];
            if (noise[i] == '\'' || (noise[i] == '\\' && dialect == RS_SQL_MYSQL)) sql[size++] = noise[i];
        }
        sql[size++] = '\'';
        CHECK(!strcmp(without_values(sql, size, dialect).bytes, "a = ?"));
        without_values(noise, noise_size, dialect);
    }
}

int
main(void)
{
    for (rs_sql_dialect_t dialect = RS_SQL_UNKNOWN; dialect <= RS_SQL_SQLITE; dialect++) {
        test_every_dialect(dialect);
        test_random_text(dialect);
    }
    test_quoting();
    test_long_text();
    return 0;
}
