/* The Ruby side of the extension, and the only code that raises. */
#ifndef RS_BINDING_BINDING_H
#define RS_BINDING_BINDING_H

#include <ruby.h>

#include "recording/recording.h"

struct rs_owner;

extern VALUE rs_rbsight_module, rs_native_module;

/* Raises Rbsight::NAME. */
NORETURN(void rs_raise(const char *name, const char *format, ...)) __attribute__((format(printf, 2, 3)));

typedef struct {
    int64_t *values;
    size_t count;
} rs_column_t;

/* A new frozen Native::Column whose zeroed values the caller fills in. */
VALUE rs_column_new(size_t count, int64_t **values);
bool rs_is_column(VALUE object);
rs_column_t *rs_column_of(VALUE object);
/* The values of a column that must have `count` rows, or lie in lowest...limit. */
const int64_t *rs_column_beside(VALUE object, size_t count);
const int64_t *rs_column_within(VALUE object, int64_t lowest, int64_t limit);

/* A buffer that an object owns, so that it is freed even if Ruby raises. */
VALUE rs_owned_buffer(rs_buffer_t **buffer);
VALUE rs_decode_document(const rs_buffer_t *doc);
/* Raises if there is none of this name. */
rs_measure_t rs_measure_for(const char *name);
/* `service` owns it, and is NULL for the program. */
void rs_start_recording(VALUE options, const struct rs_owner *service, long main_pid);
/* Makes the process save its profile however it ends. */
void rs_watch_endings(void);
/* Runs the traps, or raises the exceptions, of the signals that Ruby has queued. */
VALUE rs_take_signals(VALUE unused);
/* Whether what rb_protect() has just caught is a signal's exception or an exit. */
bool rs_is_ending(void);

void rs_define_column(void);
void rs_define_stack_passes(VALUE column_class);
void rs_define_codec(void);
void rs_define_recording(void);
void rs_define_endings(void);
void rs_define_debug_info(void);
void rs_define_label(void);
void rs_define_manual_sampling(void);
void rs_define_integrations(void);
void rs_define_services(void);
void rs_define_snapshots(void);
void rs_define_call_sites(void);
void rs_define_remote(void);
void rs_define_job_control(void);
void rs_define_disassembler(void);

#endif
