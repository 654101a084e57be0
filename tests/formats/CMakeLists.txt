add_compile_definitions(HY_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/data")
foreach(subject tpr trajectory structures edr cpt)
  hy_test(formats_${subject} SOURCES test_${subject}.c LIBRARIES hy_import)
endforeach()
hy_test(formats_mutations SOURCES test_mutations.c exercise.c LIBRARIES hy_import hy_report)

# libFuzzer targets, built on request with clang. See docs/formats.md.
foreach(format tpr cpt xtc trr gro g96 pdb edr log xvg ndx mrc table edi awh)
  add_executable(fuzz_${format} EXCLUDE_FROM_ALL fuzz.c exercise.c)
  target_compile_definitions(fuzz_${format} PRIVATE HY_EXERCISE=exercise_${format})
  target_link_libraries(fuzz_${format} PRIVATE hy_import hy_report -fsanitize=fuzzer)
endforeach()
