# The Python package, from the checkout and on this build's library. Its tests run in an
# environment of their own, which gets NumPy, OpenMM and ASE from PyPI.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(environment_folder ${PROJECT_BINARY_DIR}/python-tests)

add_test(NAME python_environment
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-environment ${Python3_EXECUTABLE} ${environment_folder})
set_tests_properties(python_environment PROPERTIES FIXTURES_SETUP python_environment)

set(variables HALYARD_PREFIX=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/python
              OPENBLAS_NUM_THREADS=1 OPENMM_CPU_THREADS=1)
if(HALYARD_SANITIZE)
  # The sanitizer must come first, and see OpenMM's C++ library. Python frees little at its exit, so
  # leaks are left to the tests of the C interface.
  foreach(name libasan.so libstdc++.so)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${name}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preloaded ":${path}")
  endforeach()
  list(APPEND variables LD_PRELOAD=${preloaded}
       ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:malloc_context_size=0)
endif()

foreach(subject simulation forces openmm_forms openmm_systems documents examples torch)
  add_test(NAME python_${subject}
           COMMAND ${environment_folder}/bin/python -B -m unittest test_${subject}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python_${subject} PROPERTIES
    FIXTURES_REQUIRED python_environment ENVIRONMENT "${variables}")
endforeach()
set_tests_properties(python_torch PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=2\\)")

add_test(NAME python_wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-wheel)
set_tests_properties(python_wheel PROPERTIES SKIP_RETURN_CODE 77)

hy_test(python_interface SOURCES interface.c LIBRARIES halyard_library m)
target_compile_definitions(test_python_interface PRIVATE
  INPUTS="${PROJECT_SOURCE_DIR}/tests/run/inputs")
hy_compile_test(follow follow "")
