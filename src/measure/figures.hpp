#pragma once

#include <array>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "formats/results.hpp"
#include "measure/spool.hpp"
#include "os/process/run.hpp"

namespace perfgate::measure {

// A metric that the program should have printed, and did not.
struct MissingFigure {
  Metric metric;
  Fault fault;
};

struct Figures {
  std::vector<Reading> readings;  // Of the benchmark as a whole.
  formats::Results results;       // In its format, under their own names.
  std::vector<MissingFigure> missing;
  double idle_seconds = 0;  // What a function's harness took for as many calls of an empty one.
};

// What differs from launch to launch, or from side to side.
struct FigureSource {
  std::string format;
  // If not empty, figures come from it and not from the program's streams. For profiles it may be
  // a folder.
  fs::path output_file;
  fs::path steps_file;
  double iterations = 1;
};

// Collects the figures of one launch as its output arrives, in bounded memory.
class FigureReader {
 public:
  FigureReader(const config::Benchmark& benchmark, Side side, FigureSource source);

  void feed(os::Stream stream, std::string_view chunk);

  // Throws Error if the output file is missing, or the output is not in the benchmark's format.
  Figures finish(const os::Finished& finished);

 private:
  [[nodiscard]] formats::Results read_profile(const std::string& printed) const;
  [[nodiscard]] double steps() const;
  void read_pattern(std::size_t index, const os::Finished& finished, Figures& figures);

  const config::Benchmark& benchmark_;
  Side side_;
  FigureSource source_;
  std::vector<std::array<formats::PatternScanner, 2>> scanners_;  // By pattern, then stream.
  Spool printed_;
};

}  // namespace perfgate::measure
