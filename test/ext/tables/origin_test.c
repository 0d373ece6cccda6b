#include "../check.h"
#include "tables/origin.h"

static bool
is(const char *path, rs_origin_t origin, const char *rest)
{
    size_t installed = 99;

    return rs_origin_of(path, &installed) == origin && !strcmp(path + installed, rest);
}

static void
test_gems(void)
{
    CHECK(is("/usr/lib/ruby/gems/3.4.0/gems/rack-3.2.1/lib/rack.rb", RS_ORIGIN_GEM, "rack-3.2.1/lib/rack.rb"));
    CHECK(is("/app/vendor/bundler/gems/my-gem-abcdef012345/a.rb", RS_ORIGIN_GEM, "my-gem-abcdef012345/a.rb"));
    CHECK(is("/gems/outer-1/vendor/gems/inner-2/a.rb", RS_ORIGIN_GEM, "inner-2/a.rb"));
    CHECK(is("/home/specifications/default/json-2.9.gemspec", RS_ORIGIN_GEM, "default/json-2.9.gemspec"));
}

static void
test_the_standard_library(void)
{
    CHECK(is("/opt/lib/ruby/3.4.0/set.rb", RS_ORIGIN_STANDARD_LIBRARY, "set.rb"));
    CHECK(is("/opt/lib64/ruby/site_ruby/4.1.0+1/a/b.rb", RS_ORIGIN_STANDARD_LIBRARY, "a/b.rb"));
    CHECK(is("/usr/lib/ruby/vendor_ruby/rubygems.rb", RS_ORIGIN_STANDARD_LIBRARY, "rubygems.rb"));
    CHECK(is("/usr/lib/arm-linux-gnueabihf/ruby/3.1.0/etc.so", RS_ORIGIN_STANDARD_LIBRARY, "etc.so"));
}

static void
test_core(void)
{
    CHECK(is("<internal:kernel>", RS_ORIGIN_CORE, "<internal:kernel>"));
    CHECK(is("<internal:/usr/lib/ruby/3.4.0/require.rb>", RS_ORIGIN_CORE, "require.rb>"));
}

static void
test_a_project_may_look_like_a_library(void)
{
    const char *const paths[] = {"",
                                 "/",
                                 "-e",
                                 "/app/gems/",
                                 "/app/gems/billing/a-1/b.rb",
                                 "/app/gems/a-1.rb",
                                 "/app/gems/-1/a.rb",
                                 "/app/gems/add-face/a.rb",
                                 "/app/specifications/a.rb",
                                 "/app/specifications/old/a.gemspec",
                                 "/app/lib/ruby",
                                 "/app/lib/ruby_tools/a.rb",
                                 "/app/lib/tools/ruby/on-linux-only.rb"};

    for (size_t i = 0; i < RS_LENGTH(paths); i++) CHECK(is(paths[i], RS_ORIGIN_APP, paths[i]));
}

int
main(void)
{
    test_gems();
    test_the_standard_library();
    test_core();
    test_a_project_may_look_like_a_library();
    return 0;
}
