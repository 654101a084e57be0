# libhalyard.so: the layers that hold public functions, whole, and what they need of the others.
# Symbols are hidden unless they are declared HY_API.

include(GNUInstallDirs)

add_library(halyard_library SHARED)
add_library(Halyard::halyard ALIAS halyard_library)
foreach(layer hy_blas hy_import hy_run)
  target_sources(halyard_library PRIVATE $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(halyard_library PRIVATE ${layer})
endforeach()
target_include_directories(halyard_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(halyard_library PROPERTIES
  OUTPUT_NAME halyard
  EXPORT_NAME halyard
  LINKER_LANGUAGE C
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
