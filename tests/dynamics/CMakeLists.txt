foreach(kernels stages spin verlet mts products shake)
  hy_compile_test(${kernels} ${kernels} "")
endforeach()
