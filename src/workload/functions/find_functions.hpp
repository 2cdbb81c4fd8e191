#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfgate::workload {

// The free functions named bench_* that a source defines with no arguments, in order, each with
// its namespaces. It knows the braces, comments and strings of C, C++, Rust, Swift and their like;
// `nested_comments` is for those in which /* nests.
std::vector<std::string> find_functions(std::string_view source, bool nested_comments);

}  // namespace perfgate::workload
