/* The time from one sample to the next. Unless it is given, it starts fine, so that a short run can be read, and grows
 * as samples pile up, so that a long one costs little. */
#ifndef RS_TABLES_INTERVAL_H
#define RS_TABLES_INTERVAL_H

#include <stdatomic.h>

#include "util/base.h"

typedef struct {
    uint64_t given_ns;  /* 0 to adapt */
    uint64_t finest_ns; /* that the trigger can give by default */
    uint64_t cheap_ns;  /* from which on a sample costs next to nothing */
    _Atomic uint64_t samples;
} rs_interval_t;

/* These are safe in a signal handler. */
uint64_t rs_interval_ns(const rs_interval_t *interval);
void rs_interval_count(rs_interval_t *interval);
/* A length within a quarter of `mean_ns` either way, so that samples do not fall into step with a loop. */
uint64_t rs_interval_jitter(uint64_t mean_ns, uint64_t *random);

#endif
