#pragma once

#include <string>

// What a project's file is for, going by its path. A file may have none of these roles.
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

}  // namespace perfgate::workspace
