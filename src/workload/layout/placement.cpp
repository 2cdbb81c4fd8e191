#include "workload/layout/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <random>
#include <set>

#include "git/snapshot.hpp"

namespace perfgate::workload {
namespace {

// Linkers try every pattern on every section.
constexpr std::size_t most_pieces = 1000;
constexpr std::uint64_t page_bytes = 4096;
constexpr std::uint64_t most_padding = 128;  // Two cache lines.

// A plain name in a script would have GNU ld load the file there and then, which changes the order
// of static initialisers. A pattern does not.
std::string pattern_for(std::string name) {
  for (char& letter : name) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
                          std::string_view("_./-").find(letter) != std::string_view::npos;
    if (!is_plain) letter = '?';
  }
  if (name.find('?') == std::string::npos) name.insert(name.size() - 1, "[").append("]");
  return name;
}

std::string pattern_for(const formats::InputSection& section) {
  const std::string archive = section.archive.empty() ? "" : pattern_for(section.archive) + ":";
  return fmt::format(R"( {}{}("{}"))", archive, pattern_for(section.file), section.name);
}

std::string functions_in(const formats::InputSection& section,
                         const std::vector<formats::Elf::Function>& functions) {
  std::string text = fmt::format("{} {}", section.name, section.size);
  for (auto each = std::ranges::lower_bound(functions, section.address, {},
                                            &formats::Elf::Function::address);
       each != functions.end() && each->address < section.address + section.size; ++each)
    text += fmt::format(" {} {}", each->name, each->address - section.address);
  return text;
}

struct Group {
  Piece piece;
  std::string content;
};

// A pattern cannot tell two files of one name apart, so they move together.
std::vector<Group> groups_in(const formats::Elf& program, const formats::LinkMap& map,
                             const formats::Elf::Section& text) {
  const std::vector<formats::Elf::Function> functions = program.functions();
  std::map<std::pair<std::string, std::string>, Group> by_name;
  for (const formats::InputSection& section : map.code) {
    if (section.address < text.address || section.address >= text.address + text.size) continue;
    auto& [piece, content] = by_name[{pattern_for(section.file), section.name}];
    const std::uint64_t alignment = std::min(section.address & -section.address, text.alignment);
    piece.patterns += pattern_for(section);
    piece.size += (piece.size > 0 ? alignment : 0) + section.size;
    piece.alignment = std::max(piece.alignment, alignment);
    content += functions_in(section, functions);
  }
  std::vector<Group> groups;
  groups.reserve(by_name.size());
  for (auto& [name, group] : by_name) groups.push_back(std::move(group));
  return groups;
}

}  // namespace

Shape shape_of(const formats::Elf& program, const formats::LinkMap& map) {
  Shape shape{map.is_of_lld};
  for (const char* const name : {".rodata", ".data", ".bss"}) {
    if (const auto* const section = program.section(name))
      shape.blocks[name] = std::to_string(section->size);
  }
  const formats::Elf::Section* const text = program.section(".text");
  if (text == nullptr) return shape;
  shape.code_bytes = text->size;

  std::vector<Group> groups = groups_in(program, map, *text);
  std::ranges::sort(groups, std::greater(),
                    [](const Group& each) { return std::tie(each.piece.size, each.content); });
  // One at least stays, as the script needs .text to be there.
  std::string rest;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (i + 1 == groups.size() || i >= most_pieces) {
      rest += groups[i].content;
      continue;
    }
    std::string name = git::hash_text(groups[i].content);
    while (!shape.pieces.try_emplace(name, groups[i].piece).second) name += '+';
  }
  shape.blocks[".text"] = git::hash_text(rest);
  return shape;
}

Sides<std::string> layout_scripts(const Sides<Shape>& shapes, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::set<std::string> names;
  for (const Side side : both_sides) {
    for (const auto& [name, piece] : shapes[side].pieces) names.insert(name);
  }
  std::vector<std::string> order(names.begin(), names.end());
  std::shuffle(order.begin(), order.end(), random);

  // In lld a bare number is an address, and GNU ld takes only that form of an offset.
  const auto go_to = [&](Side side, std::uint64_t offset) {
    return fmt::format("\n. = {}{};", shapes[side].is_for_lld ? "ADDR(.text.placed) + " : "",
                       offset);
  };
  Sides<std::string> code;
  std::uint64_t end = random() % page_bytes;
  for (const std::string& name : order) {
    const std::uint64_t start = end += random() % most_padding;
    for (const Side side : both_sides) {
      const auto own = shapes[side].pieces.find(name);
      if (own == shapes[side].pieces.end()) continue;
      code[side] += go_to(side, start) + own->second.patterns;
      end = std::max(end, start + own->second.alignment + own->second.size);
    }
  }

  Sides<std::string> scripts;
  for (const std::string name : {".text", ".rodata", ".data", ".bss"}) {
    std::map<std::string, std::uint64_t> shifts;  // By the block's content.
    for (const Side side : both_sides) {
      const auto block = shapes[side].blocks.find(name);
      if (block == shapes[side].blocks.end()) continue;
      const std::uint64_t shift =
          shifts.try_emplace(block->second, random() % page_bytes).first->second;
      const std::string filler =
          name == ".text"
              ? fmt::format(".text.placed : ALIGN({}) {{{}{}", page_bytes, code[side],
                            go_to(side, end + shift))
              : fmt::format(".shift{} : ALIGN({}) {{ BYTE(0) . += {};", name, page_bytes, shift);
      scripts[side] += fmt::format("SECTIONS {{ {} }} }} INSERT BEFORE {};\n", filler, name);
    }
  }
  return scripts;
}

bool has_moved(const formats::Elf& relinked, const Shape& shape) {
  std::uint64_t planned = 0;
  for (const auto& [name, piece] : shape.pieces) planned += piece.size;
  const formats::Elf::Section* const rest = relinked.section(".text");
  return shape.code_bytes > 0 && (rest == nullptr || rest->size + planned / 2 <= shape.code_bytes);
}

}  // namespace perfgate::workload
