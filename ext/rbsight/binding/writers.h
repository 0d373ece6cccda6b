/* What the reports need of C besides columns. */
#ifndef RS_BINDING_WRITERS_H
#define RS_BINDING_WRITERS_H

void rs_define_writers(void);

#endif
