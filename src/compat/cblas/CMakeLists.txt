include(GNUInstallDirs)

add_library(halyard-cblas SHARED level1.c level2.c level3.c staging.c system_blas.c xerbla.c)
target_link_libraries(halyard-cblas PRIVATE hy_blas ${CMAKE_DL_LIBS})
target_link_options(halyard-cblas PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS halyard-cblas)
