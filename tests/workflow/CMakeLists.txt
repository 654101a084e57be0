foreach(subject files_and_log stand_in)
  hy_python_test(workflow_${subject} test_${subject})
endforeach()
