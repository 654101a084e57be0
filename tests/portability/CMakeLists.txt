# Stand-ins for drivers, each in a folder of its own under stand-ins/ in the build.
function(hy_stand_in target file)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    PREFIX "" SUFFIX "" OUTPUT_NAME ${file} C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins/${target})
endfunction()

hy_stand_in(idle_cuda libcuda.so.1 idle_cuda.c idle_cuda_rest.c)
hy_stand_in(idle_nvrtc libnvrtc.so.13 idle_nvrtc.c)
# Layers came with the OpenCL headers of 2021.
if(EXISTS ${OPENCL_INCLUDE_DIR}/CL/cl_layer.h)
  hy_stand_in(disguise libdisguise.so disguise.c)
  target_include_directories(disguise SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  target_link_libraries(disguise PRIVATE ${CMAKE_DL_LIBS})
endif()
hy_stand_in(no_locks libno_locks.so no_locks.c)
target_link_libraries(no_locks PRIVATE ${CMAKE_DL_LIBS})

hy_test(portability_machines SOURCES machines.c LIBRARIES hy_run)
hy_test(portability_local_memory SOURCES local_memory.c LIBRARIES hy_device)
set_tests_properties(portability_local_memory PROPERTIES ENVIRONMENT
  "OPENCL_LAYERS=${PROJECT_BINARY_DIR}/stand-ins/disguise/libdisguise.so")

foreach(subject clusters compile drivers intel oclgrind)
  hy_python_test(portability_${subject} test_${subject})
endforeach()
