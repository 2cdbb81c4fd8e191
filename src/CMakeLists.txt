# Static, so that it starts fast and small. It is embedded in perfgate, not installed.
file(GLOB launcher_sources CONFIGURE_DEPENDS os/launcher/*.cpp)
add_executable(perfgate_launcher ${launcher_sources})
set_target_properties(perfgate_launcher PROPERTIES UNITY_BUILD OFF)
target_include_directories(perfgate_launcher PRIVATE .)
target_compile_options(perfgate_launcher PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(perfgate_launcher PRIVATE -static -s -fno-sanitize=all)
set(launcher_file ${CMAKE_CURRENT_BINARY_DIR}/perfgate_launcher)
set_source_files_properties(os/process/spawn.cpp PROPERTIES
  COMPILE_DEFINITIONS PERFGATE_LAUNCHER_FILE="${launcher_file}"
  OBJECT_DEPENDS ${launcher_file})

include(${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)
embed_files(${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp policies/*.toml src/report/html/page.css
            src/report/html/*.js templates/*)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${launcher_sources} ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cpp)
add_library(perfgate_library STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
set_source_files_properties(config/table.cpp os/process/spawn.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
unite_by_folder(perfgate_library ${sources})
add_dependencies(perfgate_library perfgate_launcher)
target_include_directories(perfgate_library PUBLIC .)
target_compile_definitions(perfgate_library PRIVATE PERFGATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfgate_library PUBLIC perfgate_dependencies)
target_precompile_headers(perfgate_library PRIVATE
  <algorithm> <filesystem> <functional> <map> <optional> <set> <string> <vector> <fmt/format.h>)

add_executable(perfgate cli/main.cpp)
target_link_libraries(perfgate PRIVATE perfgate_library)
set_target_properties(perfgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
