foreach(way install deb clone fetch)
  add_test(NAME package_${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${way} ${PROJECT_BINARY_DIR})
  list(JOIN HY_SANITIZERS " " flags)
  set_tests_properties(package_${way} PROPERTIES
    SKIP_RETURN_CODE 77
    RESOURCE_LOCK installing
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CFLAGS=${flags}")
endforeach()
