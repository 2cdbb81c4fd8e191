#pragma once

#include "model/side.hpp"
#include "util/error.hpp"

namespace perfgate {

enum class FaultKind { build_failed, run_failed, timeout, unreadable, unmeasurable };
constexpr auto spellings(FaultKind /*tag*/) {
  return spelled("build_failed", "run_failed", "timeout", "unreadable", "unmeasurable");
}

// Why a side gave no values.
struct Fault {
  FaultKind kind = FaultKind::run_failed;
  Side side = Side::head;
  Problem problem;
};

}  // namespace perfgate
