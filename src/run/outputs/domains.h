/* What the log says of a simulation's domains. */
#ifndef HY_RUN_LOG_DOMAINS_H
#define HY_RUN_LOG_DOMAINS_H

#include "run/run.h"

void hy_log_domains(hy_run *run);
/* The other two do nothing with one domain. The first starts the counts that the second gives. */
void hy_count_domains_anew(hy_run *run);
void hy_log_domain_counts(hy_run *run, double seconds);

#endif
