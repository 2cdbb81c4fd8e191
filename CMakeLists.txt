cmake_minimum_required(VERSION 3.20)
project(perfgate VERSION 0.1.0 LANGUAGES CXX)

option(PERFGATE_TESTS "Build the tests" OFF)
option(PERFGATE_PORTABLE "Also build portable/perfgate, which needs no library; for Debian 12" OFF)
option(CMAKE_UNITY_BUILD "Compile each top folder as one file, which halves a fresh build" ON)
option(PERFGATE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "perfgate runs on Linux only")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# -O3 only lengthens the build: perfgate spends its time waiting for other programs.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initializers leave fields to their defaults on purpose. On arm64, g++ would note
# each call whose convention changed in version 10.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -Wno-psabi $<$<BOOL:${PERFGATE_WERROR}>:-Werror>)

include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)
add_subdirectory(src)
include(cmake/Packaging.cmake)
if(PERFGATE_PORTABLE)
  include(cmake/Portable.cmake)
endif()

if(PERFGATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
