target_sources(hy_md PRIVATE cost.c errors.c fit.c least_squares.c legendre.c splitting.c tuning.c window.c)
