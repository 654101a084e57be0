target_sources(hy_md PRIVATE cosine.c deform.c)
hy_portable_kernels(hy_md cosine.cl deform.cl)
