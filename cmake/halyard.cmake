# hy_layer(NAME [LIBRARY...]): the static library hy_NAME, and what it links to.
function(hy_layer name)
  add_library(hy_${name} STATIC)
  target_link_libraries(hy_${name} PUBLIC ${ARGN})
endfunction()

# hy_test(NAME SOURCES file... LIBRARIES library...): a cmocka program, run by CTest.
function(hy_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${ARG_LIBRARIES} cmocka)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()
