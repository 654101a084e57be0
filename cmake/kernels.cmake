# Kernel files become C files under kernels/ in the build tree. For x/name.cl:
#   name.cl      the text with its includes resolved, which CUDA and OpenCL compile at run time
#   name.c       hy_source_name: that text and, for portable kernels, their entry points on the host

set(HY_KERNEL_DIR ${PROJECT_BINARY_DIR}/kernels)
add_custom_target(hy_all_kernels)

function(hy_embed target file portable)
  get_filename_component(file ${file} ABSOLUTE)
  get_filename_component(name ${file} NAME_WE)
  set(stem ${HY_KERNEL_DIR}/${name})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed-kernel.cmake)

  if(NOT TARGET hy_kernel_${name})
    add_custom_command(
      OUTPUT ${stem}.c
      COMMAND ${CMAKE_COMMAND} -DFILE=${file} -DSTEM=${stem} -DROOT=${PROJECT_SOURCE_DIR}
              -DPORTABLE=${portable} -DCC=${CMAKE_C_COMPILER} -P ${script}
      DEPENDS ${file} ${script}
      DEPFILE ${stem}.d
      COMMENT "Embedding ${name}.cl"
      VERBATIM)
    # A target of its own, because the one that compiles the file may belong to another folder.
    add_custom_target(hy_kernel_${name} DEPENDS ${stem}.c)
    set_target_properties(hy_kernel_${name} PROPERTIES HY_FILE ${file})
    add_dependencies(hy_all_kernels hy_kernel_${name})
  endif()
  get_target_property(first hy_kernel_${name} HY_FILE)
  if(NOT first STREQUAL file)
    message(FATAL_ERROR "Kernel files need unique names: ${first} and ${file}")
  endif()

  add_dependencies(${target} hy_kernel_${name})
  target_sources(${target} PRIVATE ${stem}.c)
  set_source_files_properties(${stem}.c TARGET_DIRECTORY ${target} PROPERTIES
    GENERATED ON
    COMPILE_OPTIONS "$<$<NOT:$<BOOL:${HALYARD_SANITIZE}>>:-O3>;-fno-trapping-math;-Wno-psabi")
endfunction()

# hy_kernels(TARGET file.cl...): kernels for CUDA and OpenCL.
function(hy_kernels target)
  foreach(file ${ARGN})
    hy_embed(${target} ${file} OFF)
  endforeach()
endfunction()

# hy_portable_kernels(TARGET file.cl...): kernels that also run on the host.
function(hy_portable_kernels target)
  foreach(file ${ARGN})
    hy_embed(${target} ${file} ON)
  endforeach()
endfunction()

# hy_compile_test(TEST NAME "A=1 B=2"): tests that NAME.cl compiles with those defines for an NVIDIA
# GPU, through CUDA and through OpenCL. Skipped where there is no NVRTC, or no clang.
function(hy_compile_test test name defines)
  add_test(NAME compile_${test}_cuda
           COMMAND halyard-compile-check --output ${test} ${name} "${defines}")
  add_test(NAME compile_${test}_opencl
           COMMAND halyard-compile-check --opencl --output ${test} ${name} "${defines}")
  set_tests_properties(compile_${test}_cuda compile_${test}_opencl PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
