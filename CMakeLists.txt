cmake_minimum_required(VERSION 3.21)
project(Halyard VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Molecular dynamics and BLAS on CUDA, OpenCL and the CPU")

option(HALYARD_TESTS "Build the tests, benchmarks, examples and tools" ${PROJECT_IS_TOP_LEVEL})
option(HALYARD_WERROR "Treat warnings as errors" OFF)
option(HALYARD_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

include(cmake/compiler.cmake)
include(cmake/halyard.cmake)
include(cmake/kernels.cmake)
include(cmake/simd.cmake)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
if(HALYARD_TESTS)
  enable_testing()
endif()

foreach(layer base device comm system formats import report md blas run compat cli)
  add_subdirectory(src/${layer})
endforeach()
include(cmake/library.cmake)
add_subdirectory(packaging)

if(HALYARD_TESTS)
  add_subdirectory(tools)
  file(GLOB suites CONFIGURE_DEPENDS
       tests/*/CMakeLists.txt bench/CMakeLists.txt examples/CMakeLists.txt)
  foreach(suite ${suites})
    get_filename_component(folder ${suite} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endif()
