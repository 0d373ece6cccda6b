#include "tables/sql.h"

typedef struct {
    const char *at, *end;
    rs_sql_dialect_t dialect;
    rs_sql_text_t *out;
    bool space_due, full;
    int depth, list_depth; /* of parentheses: now, and inside the list of IN or VALUES, if any */
} scanner_t;

static bool
is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool
is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c & 0x80;
}

static bool
is_in_word(char c)
{
    return is_letter(c) || is_digit(c) || c == '$';
}

static char
peek(const scanner_t *scanner, size_t ahead)
{
    return (char)(ahead < (size_t)(scanner->end - scanner->at) ? scanner->at[ahead] : '\0');
}

static char
last_written(const scanner_t *scanner)
{
    return (char)(scanner->out->size ? scanner->out->bytes[scanner->out->size - 1] : '\0');
}

/* `word` is in lower case. Inline, as nearly every comparison ends at its first byte. */
RS_INLINE bool
is_word(const char *start, size_t size, const char *word)
{
    if (size != strlen(word)) return false;
    for (size_t i = 0; i < size; i++) {
        if ((is_letter(word[i]) ? start[i] | 0x20 : start[i]) != word[i]) return false;
    }
    return true;
}

RS_INLINE bool
ends_with(const rs_sql_text_t *out, const char *tail)
{
    size_t size = strlen(tail);

    return out->size >= size && is_word(out->bytes + out->size - size, size, tail);
}

RS_INLINE bool
follows_word(const scanner_t *scanner, const char *word)
{
    const rs_sql_text_t *out = scanner->out;
    size_t size = strlen(word);

    return ends_with(out, word) && (out->size == size || !is_in_word(out->bytes[out->size - size - 1]));
}

static void
write_bytes(scanner_t *scanner, const char *bytes, size_t size)
{
    rs_sql_text_t *out = scanner->out;

    scanner->full |= out->size + size + 1 > RS_SQL_MAX_SIZE;
    if (scanner->full) return;
    if (scanner->space_due && out->size && last_written(scanner) != '(') out->bytes[out->size++] = ' ';
    scanner->space_due = false;

    char *room = out->bytes + out->size;
    out->size += size;
    for (size_t i = 0; i < size; i++) room[i] = (char)(bytes[i] ? bytes[i] : ' ');
}

static void
write_value(scanner_t *scanner)
{
    if (ends_with(scanner->out, "?,")) {
        scanner->out->size--;
        scanner->space_due = false;
    } else {
        write_bytes(scanner, "?", 1);
    }
}

static void
skip_past(scanner_t *scanner, const char *closer, size_t size)
{
    while ((size_t)(scanner->end - scanner->at) >= size && memcmp(scanner->at, closer, size) != 0) scanner->at++;
    scanner->at = (size_t)(scanner->end - scanner->at) >= size ? scanner->at + size : scanner->end;
}

/* From the opening quote. If it is not known whether a backslash escapes, nor is where the text ends: all goes. */
static void
skip_quoted(scanner_t *scanner, char closer, bool backslashes)
{
    for (scanner->at++; scanner->at < scanner->end;) {
        const char *at = scanner->at;

        while (at + 1 < scanner->end && *at != closer && *at != '\\') at++;
        scanner->at = at + 1;

        char c = *at;
        if (c == '\\' && peek(scanner, 0) == closer && scanner->dialect == RS_SQL_UNKNOWN) {
            scanner->at = scanner->end;
        } else if ((c == '\\' && backslashes) || (c == closer && peek(scanner, 0) == closer)) {
            scanner->at += scanner->at < scanner->end;
        } else if (c == closer) {
            return;
        }
    }
}

static void
take_string(scanner_t *scanner, bool backslashes)
{
    skip_quoted(scanner, *scanner->at, backslashes || scanner->dialect == RS_SQL_MYSQL);
    write_value(scanner);
}

static bool
expects_value(const scanner_t *scanner)
{
    static const char *const WORDS[] = {"like", "glob", "match", "regexp", "between", "is", "then", "else"};
    char last = last_written(scanner);

    for (size_t i = 0; is_letter(last) && i < RS_LENGTH(WORDS); i++) {
        if (follows_word(scanner, WORDS[i])) return true;
    }
    return last == '=' || last == '<' || last == '>' || last == '|' || scanner->list_depth ||
           ends_with(scanner->out, "between ? and");
}

/* Double quotes make a string in MySQL and a name in PostgreSQL. SQLite takes a name that it does not know for a
 * string, so there it goes by the place. */
static void
take_quoted_name(scanner_t *scanner, char closer)
{
    const char *start = scanner->at;

    skip_quoted(scanner, closer, false);
    if (closer == '"' && scanner->dialect != RS_SQL_POSTGRESQL && peek(scanner, 0) != '.' &&
        last_written(scanner) != '.' && (expects_value(scanner) || scanner->at[-1] != closer)) {
        write_value(scanner);
    } else {
        write_bytes(scanner, start, (size_t)(scanner->at - start));
    }
}

/* Also 0x1F, 1_000 and 1.5e-3, and the placeholders $1 and ?1. */
static void
take_number(scanner_t *scanner)
{
    for (scanner->at++; is_in_word(peek(scanner, 0)) || peek(scanner, 0) == '.'; scanner->at++) {
        bool signed_exponent = (*scanner->at | 0x20) == 'e' && (peek(scanner, 1) == '-' || peek(scanner, 1) == '+');

        scanner->at += signed_exponent;
    }
    write_value(scanner);
}

/* PostgreSQL's $tag$text$tag$. */
static bool
take_dollar_quoted(scanner_t *scanner)
{
    const char *tag = scanner->at;
    size_t size = 1;

    while (is_letter(peek(scanner, size)) || is_digit(peek(scanner, size))) size++;
    if (peek(scanner, size++) != '$') return false;
    scanner->at += size;
    skip_past(scanner, tag, size);
    write_value(scanner);
    return true;
}

/* Oracle's q'[text]'. */
static void
take_q_quoted(scanner_t *scanner)
{
    static const char PAIRS[] = "[]{}()<>";
    char opener = peek(scanner, 1), closer[] = {opener, '\''};

    for (size_t i = 0; PAIRS[i]; i += 2) {
        if (PAIRS[i] == opener) closer[0] = PAIRS[i + 1];
    }
    scanner->at += opener ? 2 : 1;
    skip_past(scanner, closer, sizeof(closer));
    write_value(scanner);
}

static void
take_word(scanner_t *scanner)
{
    const char *start = scanner->at;

    while (is_in_word(peek(scanner, 0))) scanner->at++;

    size_t size = (size_t)(scanner->at - start);
    bool quote_follows = peek(scanner, 0) == '\'';
    bool constant = is_word(start, size, "true") || is_word(start, size, "false") || is_word(start, size, "null");
    if (quote_follows && (is_word(start, size, "q") || is_word(start, size, "nq"))) {
        take_q_quoted(scanner);
    } else if (quote_follows && (size == 1 || *start == '_')) { /* x'1F', N'text', E'\n', _utf8'text' */
        take_string(scanner, is_word(start, size, "e"));
    } else if (constant && !follows_word(scanner, "is") && !follows_word(scanner, "not")) {
        write_value(scanner);
    } else {
        if (is_word(start, size, "select")) scanner->list_depth = 0;
        write_bytes(scanner, start, size);
    }
}

/* The rows of VALUES become one, however many there are. */
static void
drop_repeated_row(rs_sql_text_t *out)
{
    size_t size = 0;

    for (int depth = 0; size < out->size && (!size || depth);) {
        char c = out->bytes[out->size - ++size];

        depth += (c == ')') - (c == '(');
    }

    const char *row = out->bytes + out->size - size;
    if (out->size < 2 * size + 2 || memcmp(row - 2, ", ", 2) != 0 || memcmp(row - 2 - size, row, size) != 0) return;
    if (memchr(row, '?', size)) out->size -= size + 2;
}

static void
take_punctuation(scanner_t *scanner)
{
    char c = *scanner->at++;

    if (c == '(') {
        bool opens_list =
            follows_word(scanner, "in") || follows_word(scanner, "values") || ends_with(scanner->out, "?),");

        scanner->depth++;
        if (opens_list && !scanner->list_depth) scanner->list_depth = scanner->depth;
    }
    if (c == ',' || c == ')') scanner->space_due = false;
    write_bytes(scanner, &c, 1);
    scanner->space_due = c == ',';
    if (c != ')' || !scanner->depth) return;
    if (scanner->depth-- == scanner->list_depth) scanner->list_depth = 0;
    drop_repeated_row(scanner->out);
}

/* Only PostgreSQL's nest. */
static void
skip_block_comment(scanner_t *scanner)
{
    size_t depth = 0;

    do {
        bool opens = *scanner->at == '/' && peek(scanner, 1) == '*';
        bool closes = *scanner->at == '*' && peek(scanner, 1) == '/';

        opens &= !depth || scanner->dialect == RS_SQL_POSTGRESQL;
        depth = depth + opens - closes;
        scanner->at += opens || closes ? 2 : 1;
    } while (depth && scanner->at < scanner->end);
}

static bool
skip_blank(scanner_t *scanner)
{
    char c = *scanner->at, next = peek(scanner, 1);
    bool mysql = scanner->dialect == RS_SQL_MYSQL;

    if ((uint8_t)c <= ' ') {
        scanner->at++;
    } else if (c == '/' && next == '*') {
        skip_block_comment(scanner);
    } else if ((c == '-' && next == '-' && (!mysql || (uint8_t)peek(scanner, 2) <= ' ')) ||
               (c == '#' && (mysql || scanner->dialect == RS_SQL_UNKNOWN))) {
        skip_past(scanner, "\n", 1);
    } else {
        return false;
    }
    scanner->space_due = true;
    return true;
}

static bool
starts_number(const scanner_t *scanner)
{
    char c = *scanner->at, last = last_written(scanner);
    bool is_sign = c == '-' && last != '?' && last != ')' && last != '"' && last != '`' && !is_in_word(last);

    return is_digit(c) || c == '?' || ((c == '.' || c == '$' || is_sign) && is_digit(peek(scanner, 1)));
}

static void
take_token(scanner_t *scanner)
{
    char c = *scanner->at;

    if (skip_blank(scanner)) return;
    if (c == '\'' || (c == '"' && scanner->dialect == RS_SQL_MYSQL)) {
        take_string(scanner, false);
    } else if (c == '"' || c == '`') {
        take_quoted_name(scanner, c);
    } else if (c == '[' && scanner->dialect != RS_SQL_POSTGRESQL && is_letter(peek(scanner, 1)) &&
               !follows_word(scanner, "array")) {
        take_quoted_name(scanner, ']');
    } else if (starts_number(scanner)) {
        take_number(scanner);
    } else if (is_letter(c)) {
        take_word(scanner);
    } else if (c != '$' || !take_dollar_quoted(scanner)) {
        take_punctuation(scanner);
    }
}

void
rs_sql_remove_values(const char *sql, size_t size, rs_sql_dialect_t dialect, rs_sql_text_t *out)
{
    scanner_t scanner = {.at = sql, .end = sql + size, .dialect = dialect, .out = out};

    out->size = 0;
    while (scanner.at < scanner.end && !scanner.full) take_token(&scanner);
    if (!scanner.full) return;
    memset(out->bytes + out->size, '.', 3);
    out->size += 3;
}
