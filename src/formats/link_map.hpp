#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfgate::formats {

// A section of code from one object file, and where the linker put it.
struct InputSection {
  std::string archive;  // Empty unless `file` is a member of one.
  std::string file;
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

struct LinkMap {
  bool is_of_lld = false;  // And not of GNU ld.
  std::vector<InputSection> code;
};

// What either writes for -Map. Sections that were discarded have the address 0.
LinkMap read_link_map(const std::string& text);

}  // namespace perfgate::formats
