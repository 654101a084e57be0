enable_language(CXX)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(clblast_version 1.7.0)

add_library(clblast SHARED cache.c contexts.c routines.c session.c settings.c templates.cpp)
target_compile_definitions(clblast PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(clblast PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(clblast PRIVATE hy_blas PUBLIC OpenCL)
target_link_options(clblast PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(clblast PROPERTIES SOVERSION 1)

# Only `cmake --install build --component clblast` installs these, as they shadow a system's CLBlast.
set(on_request COMPONENT clblast EXCLUDE_FROM_ALL)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/CLBlast)
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(clblast.pc.in clblast.pc @ONLY)
write_basic_package_version_file(CLBlastConfigVersion.cmake VERSION ${clblast_version}
                                 COMPATIBILITY SameMajorVersion)
install(TARGETS clblast EXPORT CLBlast LIBRARY ${on_request})
install(DIRECTORY include/ TYPE INCLUDE ${on_request})
install(EXPORT CLBlast FILE CLBlastConfig.cmake DESTINATION ${package_dir} ${on_request})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CLBlastConfigVersion.cmake DESTINATION ${package_dir}
        ${on_request})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clblast.pc DESTINATION ${pkgconfig_dir} ${on_request})
