# Settings for everything that the project compiles.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  add_compile_options(-mprfchw) # For base/prefetch.h. Processors without it take it for a no-op.
endif()
add_compile_definitions(_GNU_SOURCE HY_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

# The libraries stay loaded after dlclose: drivers call back into them when queued work ends, and
# what they hold for the process, such as contexts and kernels, could never be released.
string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,-z,nodelete")

if(HALYARD_WERROR)
  add_compile_options(-Werror)
endif()
if(HALYARD_SANITIZE)
  set(HY_SANITIZERS -fsanitize=address,undefined)
  # -O1 compiles several times as fast as -O3 once the checks are in.
  add_compile_options(${HY_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  # At -O1 gcc needs this to fuse multiplications and additions, and so to round as a release does.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-fexpensive-optimizations>)
  add_link_options(${HY_SANITIZERS})
endif()
