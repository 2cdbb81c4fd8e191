#pragma once

#include <string>
#include <string_view>

#include "model/measurements.hpp"
#include "util/json/codec.hpp"

namespace perfgate {

PERFGATE_JSON_KEYS(Problem, cause, fix, detail)
PERFGATE_JSON_KEYS(Fault, kind, side, problem)

template <class Both, class Visit>
requires is_a<std::remove_const_t<Both>, Sides>
void each_field(Both& both, Visit visit) {
  for (const Side side : both_sides) visit(name_of(side), both[side]);
}

std::string to_json(const Measurements& measurements);

// Gives back exactly what was saved. Throws Error, naming `file`, for any other text.
Measurements measurements_from_json(std::string_view text, const std::string& file);

}  // namespace perfgate
