# Gathers the libraries into the target perfgate_dependencies. ci/install-deps installs them.

# Only Boost's headers are needed, and they are often packaged without its CMake files.
find_path(BOOST_INCLUDE_DIR boost/version.hpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PACKAGES REQUIRED IMPORTED_TARGET libgit2>=1.5 pugixml re2 sqlite3)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(SQLITECPP_INCLUDE_DIR SQLiteCpp/SQLiteCpp.h REQUIRED)
find_library(SQLITECPP_LIBRARY SQLiteCpp REQUIRED)

add_library(perfgate_dependencies INTERFACE)
target_include_directories(perfgate_dependencies SYSTEM INTERFACE
  ${BOOST_INCLUDE_DIR} ${TOML_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR} ${CSV_INCLUDE_DIR}
  ${SQLITECPP_INCLUDE_DIR})
# toml++'s parser is compiled once, in config/table.cpp.
target_compile_definitions(perfgate_dependencies INTERFACE TOML_HEADER_ONLY=0 TOML_ENABLE_FORMATTERS=0)
# Debian has no static fmt, and the portable program is linked from the same objects as the other.
target_link_libraries(perfgate_dependencies INTERFACE
  CLI11::CLI11 fmt::fmt-header-only Threads::Threads ${SQLITECPP_LIBRARY} PkgConfig::PACKAGES ${CSV_LIBRARY})
