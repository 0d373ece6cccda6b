/* The module holds a tag, in a variable that Ruby code cannot see, and the tag pins the module. Nothing else refers
 * to the tag, so the two die together, and freeing the tag clears the reference. */
#include "vm/weak.h"

static ID id_tag;

static void
mark_tag(void *data)
{
    rb_gc_mark(((const rs_weak_t *)data)->module);
}

static void
free_tag(void *data)
{
    rs_weak_t *weak = data;

    weak->module = 0;
    rs_weak_release(weak);
}

static const rb_data_type_t TAG_TYPE = {
    .wrap_struct_name = "rbsight/tag",
    .function = {.dmark = mark_tag, .dfree = free_tag},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY,
};

void
rs_weak_init(void)
{
    id_tag = rb_intern("__rbsight_tag__");
}

rs_weak_t *
rs_weak_new(VALUE module)
{
    VALUE tag = rb_attr_get(module, id_tag);
    rs_weak_t *weak = NIL_P(tag) ? NULL : RTYPEDDATA_DATA(tag);

    /* Module#dup copies the tag of its original. */
    if (!weak || weak->module != module) {
        weak = malloc(sizeof(*weak));
        if (!weak) return NULL;
        *weak = (rs_weak_t){.module = module, .strong = true};
    }
    weak->holders++;
    return weak;
}

void
rs_weak_make_weak(rs_weak_t *weak)
{
    VALUE module = weak->module;

    if (!weak->strong) return;
    if (OBJ_FROZEN(module)) {
        weak->module = 0;
    } else {
        weak->holders++;
        rb_ivar_set(module, id_tag, TypedData_Wrap_Struct(0, &TAG_TYPE, weak));
    }
    weak->strong = false;
}

void
rs_weak_finish_sweep(void)
{
    if (!RTEST(rb_gc_disable())) rb_gc_enable();
}

void
rs_weak_release(rs_weak_t *weak)
{
    if (weak && !--weak->holders) free(weak);
}
