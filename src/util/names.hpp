#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// An enum gets its public spellings from a `spellings(Enum)` overload beside it, which lists
// them in the order of the enumerators.
namespace perfgate {

template <class... Text>
constexpr auto spelled(Text... text) {
  return std::array{std::string_view(text)...};
}

template <class Enum>
std::string name_of(Enum value) {
  return std::string(spellings(value).at(static_cast<std::size_t>(value)));
}

template <class Enum>
std::vector<std::string> names_of() {
  const auto names = spellings(Enum{});
  return {names.begin(), names.end()};
}

template <class Enum>
std::optional<Enum> named(std::string_view name) {
  const auto names = spellings(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace perfgate
