# Our libclblast has the same name as the original, so the benchmark opens both by path.
find_library(SYSTEM_CLBLAST libclblast.so.1)
add_executable(halyard-blas-bench main.c contenders.c)
target_include_directories(halyard-blas-bench PRIVATE ${PROJECT_SOURCE_DIR}/src/compat/clblast/include)
target_compile_definitions(halyard-blas-bench PRIVATE
  OUR_CLBLAST="$<TARGET_FILE:clblast>" THEIR_CLBLAST="${SYSTEM_CLBLAST}")
target_link_libraries(halyard-blas-bench PRIVATE hy_blas ${CMAKE_DL_LIBS})
add_dependencies(halyard-blas-bench clblast)
