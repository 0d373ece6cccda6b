/* The agent: starts, cuts and stops a recording as the client on its socket asks. */
#ifndef RS_AGENT_AGENT_H
#define RS_AGENT_AGENT_H

#include "agent/service.h"

/* Once in a process. Takes over `folder`, where the socket will be. */
const rs_service_t *rs_agent_configure(char *folder, rs_starter_t starter);

#endif
