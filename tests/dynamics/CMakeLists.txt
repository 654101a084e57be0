hy_test(dynamics_sampling SOURCES test_sampling.c ../md/fluid.c LIBRARIES hy_md)

hy_python_test(dynamics_gromacs test_integrators)

foreach(kernels andersen stages spin verlet mts products shake)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()
