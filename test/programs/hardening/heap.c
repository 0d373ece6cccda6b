/* Kernel#heap_in_use: the bytes that glibc's malloc has handed out. */
#include <malloc.h>
#include <ruby.h>

static VALUE
heap_in_use(VALUE self)
{
    struct mallinfo2 info = mallinfo2();

    return SIZET2NUM(info.uordblks + info.hblkhd);
}

void
Init_heap(void)
{
    rb_define_global_function("heap_in_use", heap_in_use, 0);
}
