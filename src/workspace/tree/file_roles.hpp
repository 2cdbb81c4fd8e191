#pragma once

#include <string>

#include "os/process/file_watch.hpp"

// What a file is for, going by its path. A file may have several of these roles, or none.
namespace perfgate::workspace {

// Documentation, and the settings of the gate and of CI. No build takes orders from it.
bool is_prose(const std::string& path);
// It declares dependencies, or locks their versions.
bool is_manifest(const std::string& path);
// A manifest, or a file of the build system.
bool is_build_file(const std::string& path);
// Code for a compiler, and no build file.
bool is_compiled_source(const std::string& path);
// Code for a compiler or an interpreter, and no build file.
bool is_source(const std::string& path);
// It lies where projects keep other people's code.
bool is_vendored(const std::string& path);

// A program, a library, a header, or a script in a language that perfgate knows.
bool is_code(const fs::path& file, os::Use use);
// An object file or a library.
bool is_compiled(const fs::path& file);
// Code that can be run or linked as it is.
bool holds_code(const fs::path& file);

// These three take an absolute path. It lies where the system's packages do.
bool belongs_to_the_system(const fs::path& file);
// It lies where a package manager installs what a project depends on.
bool is_a_dependency(const fs::path& file);
// It holds code, and is no dependency.
bool may_be_the_program(const fs::path& file);

// For a module in Python's cache, its source; for any other file, itself.
fs::path source_of(const fs::path& file);
inline bool is_in_pythons_cache(const fs::path& file) {
  return file.parent_path().filename() == "__pycache__";
}
// The folder that Python would have to search to import this module.
fs::path import_root_of(const fs::path& module);
// A module of Python's standard library.
bool is_pythons_own(const fs::path& file);

}  // namespace perfgate::workspace
