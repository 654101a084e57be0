add_subdirectory(cblas)
add_subdirectory(clblast)
