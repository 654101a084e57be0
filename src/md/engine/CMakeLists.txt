target_sources(hy_md PRIVATE advance.c check.c failure.c flags.c md.c notices.c optional.c parts.c
  state.c step.c)
