#pragma once

#include <exception>

#include "app/session.hpp"
#include "app/setup/committed_config.hpp"
#include "app/setup/setup.hpp"

namespace perfgate::app {

// Two sides to build, measure and judge.
struct Pair {
  Sides<workspace::Contents> contents;
  Setup setup;
  BaseConfig base_config;
  const git::Snapshot* overlay = nullptr;  // Where both get the overlay's files, if not from head.
  // What the flags accept, if that counts. Then so do the trailers between `commits`.
  std::optional<std::vector<policy::Acceptance>> accept;
  Sides<std::string> commits;
  bool explains = false;  // Profiles what regressed.
  // It is a step of a bisection: `overlay` gives the default overlay's files too, and benchmarks
  // that only base has are of no interest.
  bool is_a_probe = false;
};

// Reads base's config.
Pair pair_of(const git::Repository& repository, const MeasuringRequest& request, Setup setup,
             Sides<workspace::Contents> contents);

struct Judged {
  Report report;
  std::vector<Series> series;  // One for each result.
  std::exception_ptr failure;  // What ended the run after there were results.
  std::string split;           // The record of its Deal.

  // Then throws that, if there is one.
  void add_to(Report& whole) const;
};

Judged compare_pair(const git::Repository& repository, const MeasuringRequest& request,
                    const Pair& pair, Session& session);

}  // namespace perfgate::app
