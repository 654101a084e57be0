hy_test(report SOURCES test_report.c LIBRARIES hy_report)
target_compile_definitions(test_report PRIVATE HY_FIXTURES="${PROJECT_SOURCE_DIR}/tests/formats/data")
