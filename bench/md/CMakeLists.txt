add_executable(halyard-md-scaling scaling.c)
target_link_libraries(halyard-md-scaling PRIVATE hy_run)
