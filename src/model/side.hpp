#pragma once

#include <array>
#include <span>
#include <type_traits>

#include "util/names.hpp"

namespace perfgate {

enum class Side { base, head };
constexpr auto spellings(Side /*tag*/) {
  return spelled("base", "head");
}

inline constexpr std::array both_sides{Side::base, Side::head};

// Both, or head alone.
constexpr std::span<const Side> sides_of(bool has_base) {
  return std::span(both_sides).subspan(has_base ? 0 : 1);
}

constexpr Side other(Side side) {
  return side == Side::base ? Side::head : Side::base;
}

// One T for each side.
template <class T>
struct Sides {
  // Settles T's noexcept now. g++ 12 crashes if that is left until braces default a nested Sides.
  using IsNothrow = typename std::is_nothrow_default_constructible<T>::type;

  T base{};
  T head{};

  T& operator[](Side side) { return side == Side::base ? base : head; }
  const T& operator[](Side side) const { return side == Side::base ? base : head; }
};

}  // namespace perfgate
