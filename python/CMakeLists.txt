# What a wheel carries beside the Python files; scikit-build-core installs it in the package.

# A wheel cannot hold the links to a versioned library.
set_property(TARGET halyard_library PROPERTY VERSION)
set_property(TARGET halyard_library PROPERTY SOVERSION)
# Where the wheels of NVRTC for CUDA 13 and 12 put it.
set_target_properties(halyard_library halyard_cli PROPERTIES
  INSTALL_RPATH "$ORIGIN/../../nvidia/cu13/lib;$ORIGIN/../../nvidia/cuda_nvrtc/lib")

install(TARGETS halyard_library halyard_cli
        LIBRARY DESTINATION lib COMPONENT python
        RUNTIME DESTINATION bin COMPONENT python)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/halyard DESTINATION include COMPONENT python)
