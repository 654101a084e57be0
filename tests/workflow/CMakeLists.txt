hy_test(workflow_device_memory SOURCES test_device_memory.c LIBRARIES hy_run)
target_compile_definitions(test_workflow_device_memory PRIVATE SOURCE="${PROJECT_SOURCE_DIR}")

foreach(subject check files_and_log stand_in tutorial)
  hy_python_test(workflow_${subject} test_${subject})
endforeach()
