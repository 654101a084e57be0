hy_layer(import hy_formats)
target_sources(hy_import PRIVATE tpr.c)
