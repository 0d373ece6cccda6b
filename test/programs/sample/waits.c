/* System calls that a signal would cut short, made by C code that does not retry them. */
#include <ruby.h>
#include <ruby/thread.h>

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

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

static VALUE
sleep_with_gvl(VALUE self, VALUE microseconds)
{
    return INT2FIX(usleep(NUM2UINT(microseconds)));
}

static __attribute__((noinline)) void *
burn(void *unused)
{
    for (struct timespec used = {0}; used.tv_nsec < 200000000; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used)) {
        for (volatile int i = 0; i < 10000; i++) continue;
    }
    return NULL;
}

static VALUE
burn_in_pthread(VALUE self)
{
    pthread_t thread;

    return pthread_create(&thread, NULL, burn, NULL) || pthread_join(thread, NULL) ? Qfalse : Qtrue;
}

RUBY_FUNC_EXPORTED void Init_waits(void);

void
Init_waits(void)
{
    rb_define_global_function("count_interruptions", count_interruptions, 1);
    rb_define_global_function("sleep_with_gvl", sleep_with_gvl, 1);
    rb_define_global_function("burn_in_pthread", burn_in_pthread, 0);
}
