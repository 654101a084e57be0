# An outside project that uses Halyard: installed, or from the repository at HALYARD_URL.
cmake_minimum_required(VERSION 3.21)
project(User LANGUAGES C)

if(HALYARD_URL)
  include(FetchContent)
  FetchContent_Declare(Halyard GIT_REPOSITORY ${HALYARD_URL} GIT_TAG ${HALYARD_COMMIT})
  FetchContent_MakeAvailable(Halyard)
else()
  find_package(Halyard 0.1 REQUIRED)
endif()

add_executable(user user.c)
target_link_libraries(user PRIVATE Halyard::halyard)
