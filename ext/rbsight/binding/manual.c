/* For tests: Native.start with `by_hand: true` samples only when these say so. Lengths are in nanoseconds. */
#include "binding/binding.h"
#include "sample/triggers/triggers.h"

static rs_sampler_t *
manual_sampler(void)
{
    rs_sampler_t *sampler = rs_sampler_current();

    if (!sampler || !sampler->fake_clocks) rs_raise("Error", "no recording is being sampled by hand");
    return sampler;
}

static VALUE
advance(VALUE self, VALUE wall, VALUE cpu, VALUE sleeps)
{
    rs_manual_advance(manual_sampler(), (rs_reading_t){NUM2ULL(wall), NUM2ULL(cpu), NUM2ULL(sleeps)});
    return Qnil;
}

static VALUE
sample(VALUE self)
{
    rs_manual_sample(manual_sampler());
    return Qnil;
}

static VALUE
wait_by_hand(VALUE self, VALUE blocked, VALUE queued)
{
    rs_manual_wait(manual_sampler(), NUM2ULL(blocked), NUM2ULL(queued));
    return Qnil;
}

void
rs_define_manual_sampling(void)
{
    VALUE hand = rb_module_new();

    /* It has no name: a profile leaves out the frames of Rbsight's modules, with their samples. */
    rb_ivar_set(rs_native_module, rb_intern("@hand"), hand);
    rb_define_attr(rb_singleton_class(rs_native_module), "hand", 1, 0);
    rb_define_singleton_method(hand, "advance", advance, 3);
    rb_define_singleton_method(hand, "sample", sample, 0);
    rb_define_singleton_method(hand, "wait", wait_by_hand, 2);
}
