#include "vm/private/shapes.h"

#include "vm/private/headers.h"

#if RS_VM_HAS_SHAPES
#include "shape.h"

bool
rs_vm_is_too_complex(VALUE object)
{
#if RS_RUBY_SERIES >= 400
    return rs_vm_shape_of(object) & SHAPE_ID_FL_TOO_COMPLEX;
#else
    return rb_shape_obj_too_complex(object);
#endif
}

/* Their caches come first among an iseq's inline storage. */
int
rs_vm_first_variable_line(VALUE iseq)
{
    const struct rb_iseq_constant_body *body = ((const rb_iseq_t *)iseq)->body;

    for (size_t i = 1; body->ivc_size && i < body->iseq_size; i++) {
        if (body->iseq_encoded[i] - (VALUE)body->is_entries < body->ivc_size * sizeof(*body->is_entries)) {
            return (int)rb_iseq_line_no((const rb_iseq_t *)iseq, i);
        }
    }
    return 0;
}
#else
bool
rs_vm_is_too_complex(VALUE object)
{
    return false;
}

int
rs_vm_first_variable_line(VALUE iseq)
{
    return 0;
}
#endif
