#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/elf.hpp"
#include "formats/link_map.hpp"
#include "model/side.hpp"

// Where a linker script puts a program's code and data in one random layout.
namespace perfgate::workload {

// Sections of code that move as one.
struct Piece {
  std::string patterns;  // That pick them out in a script.
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;  // At most.
  // By name, with addresses from its start. None unless it is one section.
  std::map<std::string, formats::Elf::Function> functions;
};

// What a program is made of, as far as it can be moved.
struct Shape {
  bool is_for_lld = false;
  // By a name that is the same on both sides if every function lies at the same place in the piece.
  std::map<std::string, Piece> pieces;
  // By output section, what stays in it and shifts as a whole: a text that is the same on both
  // sides if that is.
  std::map<std::string, std::string> blocks;
  std::uint64_t code_bytes = 0;
};

Shape shape_of(const formats::Elf& program, const formats::LinkMap& map);

// A script for each side, to add to the linker's own. What both sides have gets the same address
// on both, which keeps the noise low. What differs gets unrelated addresses, so that a harmless
// change is as likely to gain as to lose by any amount; a trimmed mean needs that.
Sides<std::string> layout_scripts(const Sides<Shape>& shapes, std::uint64_t seed);

// Whether the linker took most of the pieces to where the script says.
bool has_moved(const formats::Elf& relinked, const Shape& shape);

}  // namespace perfgate::workload
