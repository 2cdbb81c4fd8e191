#pragma once

#include <set>
#include <span>

#include "formats/collector.hpp"

namespace perfgate::formats {

// Go's configuration lines, "key: value". Each holds for the results that follow it.
class GoSettings {
 public:
  // A key that comes while a benchmark runs is the program's own output, wherever else it stands.
  void read(std::string_view key, std::string_view value, bool in_a_benchmark);
  void end_package() { fresh_.clear(); }

  // Before a result is added.
  void apply_to(const Identity& identity, Collector& out);
  // Brings earlier readings into line with what later lines have shown.
  void amend(std::span<Reading> readings) const;

 private:
  Settings settings_;
  bool has_changed_ = false;
  std::set<std::string, std::less<>> printed_;
  std::set<std::string> fresh_;     // First given for the present package.
  std::set<std::string> switched_;  // A benchmark ran without it, and then with it.
  std::map<Identity, std::size_t> keys_at_first_;
};

}  // namespace perfgate::formats
