hy_compile_test(alchemy alchemy "")
hy_compile_test(alchemy_growth alchemy_growth "")
hy_compile_test(alchemy_listed alchemy_listed "")
hy_compile_test(alchemy_pairs alchemy_pairs
                "FORCE_TERMS=10 ENERGY_TERMS=10 GRID_FORCE_TERMS=10 GRID_ENERGY_TERMS=10")

foreach(subject combinations files ligand springs umbrellas)
  hy_python_test(alchemy_${subject} test_${subject})
endforeach()
