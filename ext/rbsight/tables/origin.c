#include "tables/origin.h"

static const char DIGITS[] = "0123456789";
enum { GIT_REVISION_SIZE = 12 };

/* Each of these takes the rest of a path, or NULL, and returns what follows its match, or NULL. */
typedef const char *(*matcher_t)(const char *at);

static const char *
after(const char *at, const char *text)
{
    return at && !strncmp(at, text, strlen(text)) ? at + strlen(text) : NULL;
}

static const char *
either(const char *first, const char *second)
{
    return first ? first : second;
}

static const char *
after_number(const char *at)
{
    return at && strspn(at, DIGITS) ? at + strspn(at, DIGITS) : NULL;
}

static const char *
after_folder(const char *at)
{
    return at ? after(strchr(at, '/'), "/") : NULL;
}

/* gems/, before a folder such as rack-3.2.1/, or with a revision for a gem from Git. */
static const char *
after_gems(const char *at)
{
    const char *name = after(at, "/gems/"), *next = after_folder(name);

    for (const char *dash = name; next && dash < next; dash++) {
        if (*dash != '-' || dash == name) continue;
        if (after_number(dash + 1)) return name;
        if (next - dash == GIT_REVISION_SIZE + 2 && strspn(dash + 1, "0123456789abcdef") == GIT_REVISION_SIZE)
            return name;
    }
    return NULL;
}

static const char *
after_specifications(const char *at)
{
    const char *rest = after(at, "/specifications/"), *name = either(after(rest, "default/"), rest);
    const char *ending = name && !after_folder(name) ? strrchr(name, '.') : NULL;

    return ending && !strcmp(ending, ".gemspec") ? rest : NULL;
}

static const char *
after_gem_home(const char *at)
{
    return either(after_gems(at), after_specifications(at));
}

/* A folder such as x86_64-linux-gnu/. */
static const char *
after_architecture(const char *at)
{
    const char *next = after_folder(at), *system = next ? strstr(at, "-linux-") : NULL;

    return system && system < next ? next : NULL;
}

/* lib/ruby/3.4.0/ and its variants. */
static const char *
after_ruby_home(const char *at)
{
    at = either(after(at, "/lib/"), after(at, "/lib64/"));
    at = after(either(after_architecture(at), at), "ruby/");
    at = either(either(after(at, "site_ruby/"), after(at, "vendor_ruby/")), at);

    const char *version_end = after_number(after(after_number(after(after_number(at), ".")), "."));
    return either(after_folder(version_end), at);
}

/* One library may be installed inside another. */
static const char *
after_last(const char *path, matcher_t matcher)
{
    const char *found = NULL;

    for (const char *at = strchr(path, '/'); at; at = strchr(at + 1, '/')) found = either(matcher(at), found);
    return found;
}

rs_origin_t
rs_origin_of(const char *path, size_t *installed)
{
    const char *in_gem = after_last(path, after_gem_home), *in_library = in_gem;

    if (!in_gem) in_library = after_last(path, after_ruby_home);
    if (installed) *installed = in_library ? (size_t)(in_library - path) : 0;
    if (after(path, "<internal:")) return RS_ORIGIN_CORE;
    if (in_gem) return RS_ORIGIN_GEM;
    return in_library ? RS_ORIGIN_STANDARD_LIBRARY : RS_ORIGIN_APP;
}
