/* What the agent and continuous mode share on Ruby's side. */
#ifndef RS_BINDING_LIVE_H
#define RS_BINDING_LIVE_H

#include "agent/service.h"
#include "binding/binding.h"
#include "recording/session.h"

/* Raises if the service cannot run here. */
void rs_live_add(const rs_service_t *service);
/* Starts a recording for `owner` with the options that `planner.call(request)` returns. Never raises: on failure it
 * adds the reason to `fault`, if given. */
bool rs_live_start(const rs_owner_t *owner, VALUE planner, const char *request, long main_pid, rs_buffer_t *fault);
/* Ends the recording of `owner`, if that is the one that runs. */
void rs_live_discard(const rs_owner_t *owner);

void rs_define_agent(void);
void rs_define_continuous(void);

#endif
