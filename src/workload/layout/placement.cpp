#include "workload/layout/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <random>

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

std::vector<formats::Elf::Function> functions_in(const formats::InputSection& section,
                                                 const std::vector<formats::Elf::Function>& all) {
  const auto from = [&](std::uint64_t address) {
    return std::ranges::lower_bound(all, address, {}, &formats::Elf::Function::address);
  };
  std::vector<formats::Elf::Function> own(from(section.address),
                                          from(section.address + section.size));
  for (formats::Elf::Function& function : own) function.address -= section.address;
  return own;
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
    const std::uint64_t alignment =
        std::min(section.address & -section.address, std::max<std::uint64_t>(text.alignment, 1));
    content += fmt::format("{} {}", section.name, section.size);
    piece.functions.clear();
    for (const formats::Elf::Function& function : functions_in(section, functions)) {
      content += fmt::format(" {} {}", function.name, function.address);
      if (piece.size == 0) piece.functions.emplace(function.name, function);
    }
    piece.patterns += pattern_for(section);
    piece.size += (piece.size > 0 ? alignment : 0) + section.size;
    piece.alignment = std::max(piece.alignment, alignment);
  }
  std::vector<Group> groups;
  groups.reserve(by_name.size());
  for (auto& [name, group] : by_name) groups.push_back(std::move(group));
  return groups;
}

// A place in the layout, for a piece of one side or of both.
struct Slot {
  Sides<const Piece*> pieces;
  Sides<std::uint64_t> offsets;
};

// If whole functions came or went only at the ends, the rest can still have the same addresses.
std::optional<Slot> slot_for_both(const Piece& base, const Piece& head) {
  std::optional<std::int64_t> lead;  // Of head's functions.
  for (const auto& [name, function] : head.functions) {
    const auto twin = base.functions.find(name);
    if (twin == base.functions.end()) continue;
    const auto shift = static_cast<std::int64_t>(function.address - twin->second.address);
    if (function.size != twin->second.size || lead.value_or(shift) != shift) return std::nullopt;
    lead = shift;
  }
  const auto distance = static_cast<std::uint64_t>(std::abs(lead.value_or(0)));
  if (!lead || distance % std::max(base.alignment, head.alignment) != 0) return std::nullopt;
  return Slot{{&base, &head}, {*lead > 0 ? distance : 0, *lead > 0 ? 0 : distance}};
}

std::vector<Slot> slots_for(const Sides<Shape>& shapes) {
  std::vector<Slot> slots;
  std::vector<const Piece*> only_on_head;
  for (const auto& [name, piece] : shapes.head.pieces) {
    if (!shapes.base.pieces.contains(name)) only_on_head.push_back(&piece);
  }
  for (const auto& [name, piece] : shapes.base.pieces) {
    Slot& slot = slots.emplace_back(Slot{{&piece, nullptr}});
    if (const auto same = shapes.head.pieces.find(name); same != shapes.head.pieces.end())
      slot.pieces.head = &same->second;
    for (std::size_t i = 0; i < only_on_head.size() && slot.pieces.head == nullptr; ++i)
      slot = slot_for_both(piece, *only_on_head[i]).value_or(slot);
    std::erase(only_on_head, slot.pieces.head);
  }
  for (const Piece* const piece : only_on_head) slots.push_back({{nullptr, piece}});
  return slots;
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
  std::vector<Slot> slots = slots_for(shapes);
  std::shuffle(slots.begin(), slots.end(), random);

  // In lld a bare number is an address, and GNU ld takes only that form of an offset. A linker
  // may add code of its own to a piece, as on arm64, and the next pieces then lie further on.
  const auto go_to = [&](Side side, std::uint64_t offset) {
    return fmt::format("\n. = MAX(., {}{});",
                       shapes[side].is_for_lld ? "ADDR(.text.placed) + " : "", offset);
  };
  Sides<std::string> code;
  std::uint64_t end = random() % page_bytes;
  for (const auto& [pieces, offsets] : slots) {
    const std::uint64_t start = end += random() % most_padding;
    for (const Side side : both_sides) {
      const Piece* const piece = pieces[side];
      if (piece == nullptr) continue;
      code[side] += go_to(side, start + offsets[side]) + piece->patterns;
      end = std::max(end, start + offsets[side] + piece->alignment + piece->size);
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
