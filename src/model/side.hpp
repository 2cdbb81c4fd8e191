#pragma once

#include <array>

#include "util/names.hpp"

namespace perfgate {

enum class Side { base, head };
constexpr auto spellings(Side /*tag*/) {
  return spelled("base", "head");
}

inline constexpr std::array both_sides{Side::base, Side::head};

constexpr Side other(Side side) {
  return side == Side::base ? Side::head : Side::base;
}

// One T for each side.
template <class T>
struct Sides {
  T base{};
  T head{};

  T& operator[](Side side) { return side == Side::base ? base : head; }
  const T& operator[](Side side) const { return side == Side::base ? base : head; }
};

}  // namespace perfgate
