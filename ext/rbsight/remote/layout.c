#include "remote/layout.h"

static const rs_layout_t LAYOUTS[] = {
    {.version = {0}}, /* the table is empty on other machines than its own */
#include "remote/layout_table.inc"
};

const rs_layout_t *
rs_layout_for(const uint32_t version[3], size_t attempt)
{
    for (int newer = 0; newer <= 1; newer++) {
        for (size_t i = RS_LENGTH(LAYOUTS) - 1; i > 0; i--) {
            const uint32_t *own = LAYOUTS[i].version;

            if (own[0] == version[0] && own[1] == version[1] && (own[2] > version[2]) == newer && !attempt--) {
                return &LAYOUTS[i];
            }
        }
    }
    return NULL;
}
