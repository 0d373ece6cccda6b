#ifndef RS_BINDING_LAPS_H
#define RS_BINDING_LAPS_H

void rs_define_laps(void);

#endif
