#pragma once

#include <optional>
#include <vector>

#include "app/pair/pair.hpp"

namespace perfgate::app {

// On a scale where steps add up, and more is worse.
double loss_in(double change, const Result& result);
// At the interval's worse end.
double worst_loss_in(const Result& result);

struct Probe {
  Report report;  // With the one result, unless it could not be measured.
  bool has_figure = false;

  [[nodiscard]] const Result& result() const { return report.results.front(); }
  [[nodiscard]] double loss() const { return loss_in(result().change.value_or(0), result()); }
};

// Measures the one metric that a bisection follows, between any two commits.
struct Prober {
  const git::Repository& repository;
  MeasuringRequest request;
  Setup setup;
  const git::Snapshot& overlay;  // The bad commit's files.
  Subject target;
  Direction better;
  Session& session;
  std::vector<BisectStep>& steps;  // Gets a line for each measurement.

  // Runs until the loss is clearly above or below `limit`, or the time is up.
  Probe measure(const git::Commit& base, const git::Commit& head, double limit,
                std::optional<double> seconds = {});
};

}  // namespace perfgate::app
