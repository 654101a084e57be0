hy_layer(import hy_formats)
target_sources(hy_import PRIVATE files.c tpr.c)
add_subdirectory(builder)
