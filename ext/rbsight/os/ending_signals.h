/* Puts off the signals that would end the process while a profile is being saved. Needs the GVL. */
#ifndef RS_OS_ENDING_SIGNALS_H
#define RS_OS_ENDING_SIGNALS_H

#include "util/base.h"

/* Notes them from now on, whichever thread they reach. Holds may nest; a forked child has none. */
void rs_ending_signals_hold(void);
/* After the last hold, puts their handlers back and raises those that came. In a process that is `exiting`, one that
 * has no handler waits for exit(), so that the program's output is still flushed. */
void rs_ending_signals_release(bool exiting);
/* Makes exit() end the process by this signal. */
void rs_ending_signals_raise_at_exit(int number);

#endif
