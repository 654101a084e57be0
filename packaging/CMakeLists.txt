# What `make install` installs, and the Debian package. Installed files find each other by relative
# paths, so the prefix can be chosen when installing, and moved afterwards.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Halyard)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

configure_file(halyard.pc.in halyard.pc @ONLY)
write_basic_package_version_file(HalyardConfigVersion.cmake COMPATIBILITY SameMajorVersion)
add_custom_command(
  OUTPUT halyard.1
  COMMAND ${CMAKE_COMMAND} -DHALYARD=$<TARGET_FILE:halyard_cli> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/write-man-page.cmake
  DEPENDS halyard_cli halyard.1.in write-man-page.cmake
  VERBATIM)
add_custom_target(halyard_man_page ALL DEPENDS halyard.1)

set_target_properties(halyard_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS halyard_cli)

# The stand-in for gmx: one copy that works in the build folder, and one to install.
set(stand_in_to_bin ../../bin)
configure_file(gmx.in ${PROJECT_BINARY_DIR}/libexec/halyard/gmx @ONLY)
file(RELATIVE_PATH stand_in_to_bin ${CMAKE_INSTALL_PREFIX}/libexec/halyard ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(gmx.in gmx @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/gmx DESTINATION libexec/halyard)

if(TARGET halyard-mpi)
  install(TARGETS halyard-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(TARGETS halyard_library EXPORT Halyard)
install(EXPORT Halyard FILE HalyardConfig.cmake NAMESPACE Halyard:: DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/halyard TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/HalyardConfigVersion.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/halyard.pc DESTINATION ${pkgconfig_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/halyard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES halyard.bash RENAME halyard
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(doc_dir ${CMAKE_INSTALL_DATADIR}/doc/halyard)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/CITATION.cff DESTINATION ${doc_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${doc_dir})
install(FILES ${PROJECT_SOURCE_DIR}/examples/demo/peptide.tpr DESTINATION ${doc_dir}/examples)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME halyard)
  set(CPACK_PACKAGE_CONTACT "The Halyard project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "Runs GROMACS inputs wholly on a GPU, and provides a BLAS on the same device layer.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1")
  include(CPack)
endif()
