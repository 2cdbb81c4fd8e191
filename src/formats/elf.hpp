#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/files.hpp"

namespace perfgate::formats {

// A 64-bit, little-endian program or shared library.
class Elf {
 public:
  struct Section {
    std::string name;
    std::uint32_t type = 0;
    std::uint64_t flags = 0;
    std::uint64_t address = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t alignment = 0;
  };

  struct Function {
    std::string name;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
  };

  // Empty for any other file, and for one that has no sections or is cut short.
  static std::optional<Elf> open(const fs::path& file);

  // Null if there is none.
  [[nodiscard]] const Section* section(std::string_view name) const;

  // Of the code at that place in the file. Empty if there is none.
  [[nodiscard]] std::optional<std::uint64_t> address_at(std::uint64_t offset) const;

  // By address and name. None if it is stripped.
  [[nodiscard]] std::vector<Function> functions() const;

  // The dynamic linker that it names, if any.
  [[nodiscard]] std::string interpreter() const;

  // All of it but what is for debuggers: debug information, symbols and build ids. So `strip`
  // leaves this as it is, and any other step after the link changes it.
  [[nodiscard]] std::string image() const;

 private:
  explicit Elf(fs::path file) : file_(std::move(file)) {}

  [[nodiscard]] std::string bytes(std::uint64_t offset, std::uint64_t size) const;
  [[nodiscard]] std::string content(const Section* section) const;

  fs::path file_;
  std::uint64_t file_size_ = 0;
  std::uint64_t end_ = 0;  // Of what its headers account for.
  std::string heading_;    // What those say of how to run it.
  std::vector<Section> sections_;
};

}  // namespace perfgate::formats
