#pragma once

#include <vector>

#include "gate/base_config.hpp"
#include "gate/revisions.hpp"
#include "gate/setup.hpp"

namespace perfgate::gate {

// Two sides to build, measure and judge.
struct Pair {
  Sides<workspace::Contents> contents;
  Setup setup;
  BaseConfig base_config;
  const git::Snapshot* overlay = nullptr;  // Where both get the overlay's files, if not from head.
  bool accepts = false;                    // Whether --accept and trailers count.
};

// Knows base's config, unless --run stands in for the config.
Pair pair_of(const git::Repository& repository, const Request& request, Setup setup,
             Sides<workspace::Contents> contents);

// Fills in the results and the verdict. Returns the series that they are of, in the same order.
std::vector<Series> compare_pair(const git::Repository& repository, const Request& request,
                                 Pair pair, Progress& progress, Report& report);

}  // namespace perfgate::gate
