target_sources(hy_md PRIVATE image_watch.c long_links.c)
hy_portable_kernels(hy_md image_watch.cl)
