/* How often and how long the GC stopped the program. The caller holds the log's lock unless a comment says not. */
#ifndef RS_SAMPLE_GC_PAUSES_H
#define RS_SAMPLE_GC_PAUSES_H

#include "recording/recording.h"

/* With the GVL and without the lock. */
void rs_gc_start(rs_recording_t *recording);
void rs_gc_stop(void);
/* With the GVL. */
void rs_gc_forget(void);
void rs_gc_set_counting(bool counting);

/* RS_STATE_NONE outside a pause. Safe on any thread and in a signal handler. */
rs_state_t rs_gc_state(void);
/* The same, from hooks wherever there are any: an unknown Ruby's GC cannot be asked from a thread that is not its own.
 * The end of a GC goes unheard if it has freed a Ractor, which a safepoint mends. Neither needs the lock. */
rs_state_t rs_gc_heard_state(void);
void rs_gc_note_safepoint(void);
/* Where Ruby's hooks cannot be used, pauses are made out from the samples that fall into them. */
void rs_gc_note_tick(uint64_t start_ns, uint64_t end_ns, bool in_gc);
/* Takes the time that we spent inside this pause out of it. */
void rs_gc_exclude(uint64_t own_ns);

void rs_gc_write_details(rs_buffer_t *details);
void rs_gc_write_pauses(rs_export_t *export, rs_buffer_t *doc);

#endif
