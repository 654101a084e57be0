enable_language(CXX)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)

hy_test(clblast SOURCES clblast.c LIBRARIES clblast Threads::Threads m)
hy_test(clblast_templates SOURCES templates.cpp LIBRARIES clblast)
hy_test(cblas SOURCES cblas.c LIBRARIES halyard-cblas ${CMAKE_DL_LIBS})
set_target_properties(test_cblas PROPERTIES ENABLE_EXPORTS ON)
# The same tests with every call on the device, and on netlib's BLAS, which calls back into ours.
add_test(NAME cblas_on_device COMMAND test_cblas)
set_tests_properties(cblas_on_device PROPERTIES ENVIRONMENT HALYARD_CBLAS_ALL=1)
add_test(NAME cblas_on_netlib COMMAND test_cblas)
set_tests_properties(cblas_on_netlib PROPERTIES
                     ENVIRONMENT LD_LIBRARY_PATH=/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)

hy_test(unload SOURCES unload.c LIBRARIES OpenCL ${CMAKE_DL_LIBS})
target_include_directories(test_unload PRIVATE ${PROJECT_SOURCE_DIR}/src/compat/clblast/include)
target_compile_definitions(test_unload PRIVATE CLBLAST="$<TARGET_FILE:clblast>"
  HALYARD="$<TARGET_FILE:halyard_library>" CBLAS="$<TARGET_FILE:halyard-cblas>")
add_dependencies(test_unload clblast halyard_library halyard-cblas)

add_test(NAME clblast_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR})
set_tests_properties(clblast_install PROPERTIES
                     ENVIRONMENT "CC=${CMAKE_C_COMPILER};CFLAGS=${HY_SANITIZERS}")
