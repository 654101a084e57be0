foreach(kernels whole_atoms enforced_rotation)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()

foreach(subject rotation)
  hy_python_test(collective_${subject} test_${subject})
endforeach()
