#pragma once

#include <array>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "process/run.hpp"

namespace perfgate::measure {

// A metric that the program should have printed, and did not.
struct MissingFigure {
  Metric metric;
  Fault fault;
};

struct Figures {
  std::vector<Reading> readings;
  std::vector<MissingFigure> missing;
};

// Collects the figures of one launch as its output arrives, in bounded memory.
class FigureReader {
 public:
  // If `output_file` is not empty, figures come from it and not from the program's streams.
  FigureReader(const config::Benchmark& benchmark, Side side, fs::path output_file);

  void feed(process::Stream stream, std::string_view chunk);

  // Throws Error if the output file is missing, or the output is not in the benchmark's format.
  Figures finish(const process::Finished& finished);

 private:
  void read_pattern(std::size_t index, const process::Finished& finished, Figures& figures);
  void read_format(const std::string& text, Figures& figures) const;

  const config::Benchmark& benchmark_;
  Side side_;
  fs::path output_file_;
  std::vector<std::array<formats::PatternScanner, 2>> scanners_;  // By pattern, then stream.
  std::string printed_;
};

}  // namespace perfgate::measure
