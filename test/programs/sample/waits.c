/* System calls that a signal would cut short, made by C code that does not retry them. */
#include <ruby.h>
#include <ruby/thread.h>

#include <errno.h>
#include <poll.h>
#include <time.h>

static void *
wait_between_bursts(void *counter)
{
    int *interrupted = counter;

    for (int round = 0; round < 150; round++) {
        struct timespec pause = {0, 300000};

        for (volatile int i = 0; i < round * 1000; i++) continue;
        *interrupted += (round % 2 ? poll(NULL, 0, 1) : nanosleep(&pause, NULL)) < 0 && errno == EINTR;
    }
    return NULL;
}

static VALUE
count_interruptions(VALUE self, VALUE keep_gvl)
{
    int interrupted = 0;

    if (RTEST(keep_gvl)) {
        wait_between_bursts(&interrupted);
    } else {
        rb_thread_call_without_gvl(wait_between_bursts, &interrupted, NULL, NULL);
    }
    return INT2FIX(interrupted);
}

RUBY_FUNC_EXPORTED void Init_waits(void);

void
Init_waits(void)
{
    rb_define_global_function("count_interruptions", count_interruptions, 1);
}
