/* What the exports need of C besides columns. */
#ifndef RS_WRITERS_H
#define RS_WRITERS_H

void rs_define_writers(void);

#endif
