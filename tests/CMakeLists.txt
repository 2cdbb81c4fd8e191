find_package(Catch2 REQUIRED)
# The tests read perfgate's JSON with another library than the one that wrote it.
pkg_check_modules(JSONCPP REQUIRED IMPORTED_TARGET jsoncpp)

# Newer versions of Catch2 give CTest this SKIP_RETURN_CODE, whichever is asked for.
set(skip_status 4)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp scripted/*.cpp calibration/*.cpp e2e/*.cpp)
add_executable(perfgate_tests ${sources})
# Where there is a portable program, that is the one under test, as it is the one released.
set(program perfgate)
if(PERFGATE_PORTABLE)
  set(program perfgate_portable)
endif()
add_dependencies(perfgate_tests ${program})
target_include_directories(perfgate_tests PRIVATE .)
target_link_libraries(perfgate_tests PRIVATE perfgate_library Catch2::Catch2 PkgConfig::JSONCPP)
target_compile_definitions(perfgate_tests PRIVATE
  PERFGATE_PROGRAM="$<TARGET_FILE:${program}>"
  PERFGATE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  PERFGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PERFGATE_SKIP_STATUS=${skip_status}
  PERFGATE_CATCH_VERSION=${Catch2_VERSION_MAJOR})
# The tests spend their time in the library and in child processes; this halves their build.
target_compile_options(perfgate_tests PRIVATE -O0)
# Of two copies of a template the linker keeps the first, and the library's are optimised.
target_link_options(perfgate_tests PRIVATE
  LINKER:--whole-archive,$<TARGET_FILE:perfgate_library>,--no-whole-archive)
target_precompile_headers(perfgate_tests PRIVATE support/catch.hpp <filesystem> <fmt/format.h>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

set_source_files_properties(calibration/simulation.cpp support/scripted_host.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O2)

set_source_files_properties(support/main.cpp calibration/simulation.cpp support/scripted_host.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
unite_by_folder(perfgate_tests ${sources})

# Real harnesses, for the tests to drive.
add_executable(catch2_program programs/catch2_program.cpp)
target_link_libraries(catch2_program PRIVATE Catch2::Catch2 Threads::Threads)
target_compile_options(catch2_program PRIVATE -O0)
target_compile_definitions(catch2_program PRIVATE PERFGATE_CATCH_VERSION=${Catch2_VERSION_MAJOR})
add_dependencies(perfgate_tests catch2_program)
find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(google_program programs/google_program.cpp)
  target_link_libraries(google_program PRIVATE benchmark::benchmark)
  add_dependencies(perfgate_tests google_program)
endif()
target_compile_definitions(perfgate_tests PRIVATE PERFGATE_TEST_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")

include(Catch)
set(properties SKIP_RETURN_CODE ${skip_status} TIMEOUT 600)
# Once it has a filter, Catch2 2 lists hidden tests too.
catch_discover_tests(perfgate_tests TEST_SPEC "~[cluster]~[.]" PROPERTIES ${properties})
catch_discover_tests(perfgate_tests TEST_SPEC "[cluster]" TEST_LIST cluster_tests PROPERTIES ${properties})
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/SharedCluster.cmake)
