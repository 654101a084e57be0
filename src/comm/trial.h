/* Tries the transport between ranks (link.h), before a simulation trusts it. */
#ifndef HY_COMM_TRIAL_H
#define HY_COMM_TRIAL_H

#include "comm/link.h"

/* All ranks call it, and all fail if any message arrives changed, late or at the wrong place. */
hy_status hy_try_transport(const hy_comm *comm, hy_device *dev, hy_error *err);

#endif
