foreach(kernels whole_atoms enforced_rotation essential_dynamics ion_swap polarisation shells)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()

foreach(subject essential rotation shells swap)
  hy_python_test(collective_${subject} test_${subject})
endforeach()
