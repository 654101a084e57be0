target_sources(hy_md PRIVATE direction.c line_search.c minimise.c vectors.c)
hy_portable_kernels(hy_md products.cl)
