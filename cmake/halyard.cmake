# hy_layer(NAME [LIBRARY...]): the static library hy_NAME, and what it links to.
function(hy_layer name)
  add_library(hy_${name} STATIC)
  target_link_libraries(hy_${name} PUBLIC ${ARGN})
endfunction()

# hy_test(NAME SOURCES file... LIBRARIES library... [ARGUMENTS word...]): a cmocka program, run by
# CTest.
function(hy_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;ARGUMENTS" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${ARG_LIBRARIES} cmocka)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name} ${ARG_ARGUMENTS})
endfunction()

# hy_sanitize_on_cpu_only(TEST...): for tests whose kernels are the same on every device, where
# PoCL's compiler would take most of the time of a sanitized run.
function(hy_sanitize_on_cpu_only)
  if(HALYARD_SANITIZE)
    set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT HY_TEST_DEVICE=cpu)
  endif()
endfunction()

# hy_python_test(NAME MODULE): a unittest module of this folder, which runs the program through
# tests/run/harness.py.
function(hy_python_test name module)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  set(environment HALYARD=$<TARGET_FILE:halyard_cli> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run)
  if(TARGET halyard-mpi)
    list(APPEND environment MPIEXEC=${MPIEXEC_EXECUTABLE})
  endif()
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()
