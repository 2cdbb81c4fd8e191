#pragma once

#include <array>
#include <string>
#include <vector>

#include "workload/program/program.hpp"
#include "workload/program/spool.hpp"
#include "workload/workload.hpp"

namespace perfgate::workload {

// What differs from launch to launch, or from side to side.
struct FigureSource {
  std::string format;
  // If not empty, figures come from it and not from the program's streams. With a format it may
  // be a folder.
  fs::path output_file;
  bool names_the_file = false;  // The command does. If not, a profile may be printed instead.
  fs::path steps_file;
  double iterations = 1;
  std::vector<int> good_statuses;
};

// Collects the figures of one launch as its output arrives, in bounded memory.
class FigureReader {
 public:
  FigureReader(const std::string& name, const Output& output, Side side, FigureSource source);

  // Whether it needs all of standard output, of which it takes at most max_input_bytes.
  [[nodiscard]] bool keeps_what_is_printed() const {
    return output_.is_compared || (!source_.format.empty() && !source_.names_the_file);
  }

  void feed(os::Stream stream, std::string_view chunk);

  // Throws Error if the output file is missing, or the output is not in the benchmark's format or
  // lacks what is expected.
  Figures finish(const os::Finished& finished);

 private:
  [[nodiscard]] formats::Results read_profile(const std::string& printed) const;
  [[nodiscard]] double steps() const;
  void add_service(const os::ServiceOutcome& service, Figures& figures) const;
  void read_pattern(std::size_t index, const os::Finished& finished, Figures& figures);

  const std::string& name_;
  const Output& output_;
  Side side_;
  FigureSource source_;
  std::vector<std::array<formats::PatternScanner, 2>> scanners_;  // By pattern, then stream.
  std::vector<formats::PatternScanner> signs_;                    // For `expect`, by stream.
  Spool printed_;
};

}  // namespace perfgate::workload
