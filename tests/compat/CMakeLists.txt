enable_language(CXX)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)

hy_test(clblast SOURCES clblast.c LIBRARIES clblast Threads::Threads m)
hy_test(clblast_templates SOURCES templates.cpp LIBRARIES clblast)
hy_test(cblas SOURCES cblas.c LIBRARIES halyard-cblas)
set_target_properties(test_cblas PROPERTIES ENABLE_EXPORTS ON)

add_test(NAME clblast_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR})
set_tests_properties(clblast_install PROPERTIES
                     ENVIRONMENT "CC=${CMAKE_C_COMPILER};CFLAGS=${HY_SANITIZERS}")
