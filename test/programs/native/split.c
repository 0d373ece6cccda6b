/* An extension whose time is known: `heavy` does three times the work of `light`. */
#include <ruby.h>
#include <ruby/thread.h>
#include <stdint.h>

#define OWN_FRAME __attribute__((noinline, noipa))

static volatile uint64_t state = 1;

/* Each step waits for the one before, so that all take equally long. */
static inline void
churn(long steps)
{
    uint64_t value = state;

    for (long i = 0; i < steps; i++) value = (value * 6364136223846793005ULL + 1) ^ (value >> 29);
    state = value;
}

OWN_FRAME static void
heavy(long steps)
{
    churn(3 * steps); /* heavy's line */
}

OWN_FRAME static void
light(long steps)
{
    churn(steps);
}

/* Named as shapes::Circle::area(long) is in C++, and as <Circle as Shape>::area is in Rust. */
static void in_cxx(long steps) __asm__("_ZN6shapes6Circle4areaEl");
static void in_rust(long steps) __asm__("_ZN32_$LT$Circle$u20$as$u20$Shape$GT$4area17h0123456789abcdefE");

OWN_FRAME static void
in_cxx(long steps)
{
    churn(steps);
}

OWN_FRAME static void
in_rust(long steps)
{
    churn(steps + 1);
}

OWN_FRAME static void *
both(void *steps)
{
    heavy((long)steps);
    light((long)steps);
    return NULL;
}

OWN_FRAME static VALUE
call_block(VALUE value)
{
    VALUE result = rb_yield(value);

    state++;
    return result;
}

static VALUE
split(VALUE self, VALUE steps)
{
    both((void *)NUM2LONG(steps));
    return self;
}

static VALUE
split_without_gvl(VALUE self, VALUE steps)
{
    rb_thread_call_without_gvl(both, (void *)NUM2LONG(steps), NULL, NULL);
    return self;
}

static VALUE
call_back(VALUE self)
{
    call_block(self);
    return self;
}

static VALUE
foreign(VALUE self, VALUE steps)
{
    in_cxx(NUM2LONG(steps));
    in_rust(NUM2LONG(steps));
    return self;
}

/* Works itself, and calls into this library and another. */
static VALUE
relay(VALUE self)
{
    churn(20000);
    light(1);
    call_block(rb_obj_class(self));
    return self;
}

void
Init_split(void)
{
    VALUE module = rb_define_module("Split");

    rb_define_singleton_method(module, "run", split, 1);
    rb_define_singleton_method(module, "run_without_gvl", split_without_gvl, 1);
    rb_define_singleton_method(module, "call_back", call_back, 0);
    rb_define_singleton_method(module, "foreign", foreign, 1);
    rb_define_singleton_method(module, "relay", relay, 0);
}
