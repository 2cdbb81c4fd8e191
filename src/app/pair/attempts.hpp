#pragma once

#include <functional>

#include "app/pair/pair.hpp"
#include "app/pair/pipeline.hpp"

// Measures a pair with head's benchmarks on both sides. What base cannot build or run that way is
// tried again with less of the overlay, and at last with base's own files.
namespace perfgate::app {

struct Attempted {
  Measurements measurements;
  Share share;  // This job's. Its pointers are into `setup`.
  std::unique_ptr<Setup> setup;
  std::vector<Subject> removed;  // As in config::Expansion, by the last attempt.
};

// Is given what one attempt adds to the measurements, while its trees are still there.
using AfterAttempt = std::function<void(Measurements& part, execute::Executor& executor,
                                        const Sides<workspace::Contents>& contents)>;

Attempted attempt_pair(const MeasuringRequest& request, const Pair& pair,
                       const workspace::Project& project, Session& session,
                       const AfterAttempt& after_attempt);

}  // namespace perfgate::app
