foreach(kernels awh_step awh_update expanded)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()

hy_test(sampling_moves SOURCES test_moves.c LIBRARIES hy_md)
hy_python_test(sampling_awh test_awh)
hy_python_test(sampling_expanded test_expanded)
