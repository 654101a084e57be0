foreach(subject statistics one_run)
  hy_test(report_${subject} SOURCES test_${subject}.c LIBRARIES hy_report)
  target_compile_definitions(test_report_${subject}
                             PRIVATE HY_FIXTURES="${PROJECT_SOURCE_DIR}/tests/formats/data")
endforeach()

foreach(subject free_energies campaigns browser)
  hy_python_test(report_${subject} test_${subject})
endforeach()
