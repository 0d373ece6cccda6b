/* Native::RemoteVM: the VM of another process, or one in saved memory. The class exists on Linux only. */
#include "binding/binding.h"
#include "os/system.h"

#if RS_LINUX
#include <errno.h>

#include "remote/dump.h"
#include "remote/native_stack.h"
#include "remote/timer.h"

typedef struct {
    rs_memory_reader_t memory;
    rs_buffer_t saved;
    rs_remote_vm_t vm;
    rs_remote_status_t status;
    rs_remote_sampler_t sampler;
    rs_remote_timer_t timer;
    bool is_sampling;
} remote_t;

static void
end_sampling(remote_t *remote)
{
    rs_remote_timer_stop(&remote->timer);
    if (remote->is_sampling) rs_remote_sampler_free(&remote->sampler);
    remote->is_sampling = false;
}

static void
free_remote(void *data)
{
    remote_t *remote = data;

    end_sampling(remote);
    rs_memory_free(&remote->memory);
    rs_buffer_free(&remote->saved);
    ruby_xfree(remote);
}

static const rb_data_type_t REMOTE_TYPE = {.wrap_struct_name = "rbsight remote VM", .function.dfree = free_remote};

static remote_t *
remote_of(VALUE self)
{
    return rb_check_typeddata(self, &REMOTE_TYPE);
}

/* For use while the timer's thread is not using it. */
static remote_t *
idle_remote_of(VALUE self)
{
    remote_t *remote = remote_of(self);

    if (remote->status != RS_VM_FOUND) rs_raise("Error", "no VM was found");
    if (remote->timer.sampler) rs_raise("Error", "the VM is being sampled");
    return remote;
}

static VALUE
decode(VALUE owner, const rs_buffer_t *doc)
{
    if (doc->failed) rb_memerror();

    VALUE document = rs_decode_document(doc);
    RB_GC_GUARD(owner);
    return document;
}

/* Looks for Ruby in the program or library whose ELF header is at `image`. Raises if the kernel refuses. */
static VALUE
of_process(VALUE klass, VALUE pid, VALUE image)
{
    remote_t *remote;
    VALUE self = TypedData_Make_Struct(klass, remote_t, &REMOTE_TYPE, remote);

    remote->memory = rs_memory_of_process(NUM2INT(pid));
    remote->status = rs_remote_open(&remote->vm, &remote->memory, (rs_remote_roots_t){.image = NUM2ULL(image)});
    if (remote->memory.error && remote->memory.error != EFAULT) rb_syserr_fail(remote->memory.error, NULL);
    return self;
}

/* Takes what #save has given. */
static VALUE
of_saved(VALUE klass, VALUE bytes)
{
    rs_remote_roots_t roots;
    remote_t *remote;
    VALUE self = TypedData_Make_Struct(klass, remote_t, &REMOTE_TYPE, remote);

    StringValue(bytes);
    if ((size_t)RSTRING_LEN(bytes) < sizeof(roots)) rb_raise(rb_eArgError, "saved memory is too short");
    rs_buffer_add(&remote->saved, RSTRING_PTR(bytes), (size_t)RSTRING_LEN(bytes));
    if (remote->saved.failed) rb_memerror();
    memcpy(&roots, remote->saved.bytes, sizeof(roots));
    remote->memory = rs_memory_saved(remote->saved.bytes + sizeof(roots), remote->saved.size - sizeof(roots));
    remote->status = rs_remote_open(&remote->vm, &remote->memory, roots);
    return self;
}

/* All the memory that finding the VM again and dumping it read. The process must stand still. */
static VALUE
save(VALUE self)
{
    const remote_t *remote = idle_remote_of(self);
    rs_memory_reader_t memory = remote->memory;
    rs_buffer_t *doc;
    rs_remote_vm_t vm;
    VALUE owners[] = {rs_owned_buffer(&memory.log), rs_owned_buffer(&doc)};

    if (rs_remote_open(&vm, &memory, remote->vm.roots) != RS_VM_FOUND || !rs_remote_dump(&vm, doc)) return Qnil;
    if (memory.log->failed) rb_memerror();

    VALUE bytes = rb_str_new((const char *)&vm.roots, sizeof(vm.roots));
    rb_str_cat(bytes, (const char *)memory.log->bytes, (long)memory.log->size);
    RB_GC_GUARD(owners[0]);
    RB_GC_GUARD(owners[1]);
    return bytes;
}

static VALUE
status(VALUE self)
{
    static const char *const NAMES[] = {"found", "not_ruby", "unknown_version", "does_not_fit"};

    return ID2SYM(rb_intern(NAMES[remote_of(self)->status]));
}

static VALUE
description(VALUE self)
{
    return rb_funcall(rb_utf8_str_new_cstr(remote_of(self)->vm.description), rb_intern("scrub"), 0);
}

/* See remote/dump.h. nil if the VM has gone. */
static VALUE
dump(VALUE self)
{
    rs_buffer_t *doc;
    VALUE owner = rs_owned_buffer(&doc);

    return rs_remote_dump(&idle_remote_of(self)->vm, doc) ? decode(owner, doc) : Qnil;
}

static VALUE
native_stack(VALUE self, VALUE task)
{
    rs_buffer_t *doc;
    VALUE owner = rs_owned_buffer(&doc);

    rs_remote_put_native_stack(&idle_remote_of(self)->memory, NUM2INT(task), doc);
    return decode(owner, doc);
}

/* The 32-bit number at an address, or nil. */
static VALUE
read_int(VALUE self, VALUE address)
{
    int32_t number;

    return rs_memory_read(&idle_remote_of(self)->memory, NUM2ULL(address), &number, 4) ? INT2NUM(number) : Qnil;
}

static VALUE
prepare(VALUE self, VALUE only_on_cpu, VALUE interval_ns, VALUE most_nodes, VALUE now_ns)
{
    rs_remote_options_t options = {RTEST(only_on_cpu), NUM2ULL(interval_ns), NUM2SIZET(most_nodes)};
    uint64_t start_ns = NUM2ULL(now_ns);
    remote_t *remote = idle_remote_of(self);

    end_sampling(remote);
    remote->is_sampling = true;
    if (rs_remote_sampler_init(&remote->sampler, &remote->vm, options, start_ns)) return self;
    end_sampling(remote);
    rb_memerror();
}

static remote_t *
prepared_remote_of(VALUE self)
{
    if (!remote_of(self)->is_sampling) rs_raise("Error", "the VM is not prepared for sampling");
    return idle_remote_of(self);
}

/* One sample, by hand. */
static VALUE
sample(VALUE self, VALUE now_ns)
{
    return rs_remote_sample(&prepared_remote_of(self)->sampler, NUM2ULL(now_ns)) ? Qtrue : Qfalse;
}

/* Samples in the background, by the monotonic clock. */
static VALUE
resume(VALUE self)
{
    remote_t *remote = prepared_remote_of(self);
    int error = rs_remote_timer_start(&remote->timer, &remote->sampler);

    if (error) rb_syserr_fail(error, "rbsight cannot start its sampling thread");
    return self;
}

static VALUE
pause_sampling(VALUE self)
{
    rs_remote_timer_stop(&remote_of(self)->timer);
    return self;
}

static VALUE
ended_p(VALUE self)
{
    return remote_of(self)->timer.has_ended ? Qtrue : Qfalse;
}

/* See rs_remote_sampler_take(). Sampling goes on, if it was going on. */
static VALUE
take(VALUE self)
{
    remote_t *remote = remote_of(self);
    bool was_running = remote->timer.sampler != NULL;
    rs_buffer_t *doc;
    VALUE owner = rs_owned_buffer(&doc);

    pause_sampling(self);
    if (!rs_remote_sampler_take(&prepared_remote_of(self)->sampler, doc)) {
        end_sampling(remote);
        rb_memerror();
    }
    if (was_running && !remote->timer.has_ended) resume(self);
    return decode(owner, doc);
}

static VALUE
close_remote(VALUE self)
{
    end_sampling(remote_of(self));
    return Qnil;
}

void
rs_define_remote(void)
{
    VALUE klass = rb_define_class_under(rs_native_module, "RemoteVM", rb_cObject);

    rb_undef_alloc_func(klass);
    rb_define_singleton_method(klass, "of_process", of_process, 2);
    rb_define_singleton_method(klass, "of_saved", of_saved, 1);
    rb_define_method(klass, "save", save, 0);
    rb_define_method(klass, "status", status, 0);
    rb_define_method(klass, "description", description, 0);
    rb_define_method(klass, "dump", dump, 0);
    rb_define_method(klass, "native_stack", native_stack, 1);
    rb_define_method(klass, "read_int", read_int, 1);
    rb_define_method(klass, "prepare", prepare, 4);
    rb_define_method(klass, "sample", sample, 1);
    rb_define_method(klass, "resume", resume, 0);
    rb_define_method(klass, "pause", pause_sampling, 0);
    rb_define_method(klass, "ended?", ended_p, 0);
    rb_define_method(klass, "take", take, 0);
    rb_define_method(klass, "close", close_remote, 0);
}
#else
void
rs_define_remote(void)
{
}
#endif
