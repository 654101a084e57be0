add_subdirectory(blas)
add_subdirectory(md)
