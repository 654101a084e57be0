# hy_simd_sources(TARGET file... [OPTIONS flag...]): compiles the files once for each vector level of
# this architecture (src/base/simd.h), with the target's own settings, and adds them to it.
function(hy_simd_sources target)
  cmake_parse_arguments(ARG "" "" "OPTIONS" ${ARGN})
  set(levels PLAIN)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    list(APPEND levels AVX2 AVX512)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(APPEND levels NEON)
  endif()
  set(flags_AVX2 -mavx2 -mfma -mtune=skylake)
  set(flags_AVX512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mtune=skylake-avx512
                   -mprefer-vector-width=512)
  foreach(file ${ARG_UNPARSED_ARGUMENTS})
    get_filename_component(name ${file} NAME_WE)
    foreach(level ${levels})
      string(TOLOWER ${level} suffix)
      set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}_${suffix}.c)
      file(CONFIGURE OUTPUT ${copy} CONTENT
           "#define HY_SIMD_FOR_${level}\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${file}\" // NOLINT\n")
      set(flags -ffp-contract=fast ${flags_${level}} ${ARG_OPTIONS})
      set_source_files_properties(${copy} TARGET_DIRECTORY ${target}
                                  PROPERTIES COMPILE_OPTIONS "${flags}")
      target_sources(${target} PRIVATE ${copy})
    endforeach()
  endforeach()
endfunction()
