#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "formats/profiles/profile_builder.hpp"
#include "util/files.hpp"

// The reader of each profile format. Each takes the lines that are left. Private to this folder.
namespace perfgate::formats {

// Calls `read` with the file's lines. Throws Error if it cannot be opened.
void with_lines_of(const fs::path& file, const std::function<void(Lines&)>& read);

bool opens_tau(std::string_view line);
Profile read_tau(Lines& lines);
// Empty unless the folder has profile.N.C.T files, or MULTI__ folders.
std::optional<Profile> read_tau_trial(const fs::path& folder);

bool opens_callgrind(std::string_view line);
Profile read_callgrind(Lines& lines);

bool opens_tinyprofiler(std::string_view line);
Profile read_tinyprofiler(Lines& lines);

// Adds up whole stacks.
class StackCounter {
 public:
  StackCounter(std::string format, std::string_view counter, std::string_view unit);

  ProfileBuilder out;

  // `regions` begins with the outermost, and is not empty.
  void add(const std::vector<std::size_t>& regions, double cost);

 private:
  std::size_t stacks_ = 0;
  std::vector<std::size_t> last_stack_of_;  // By region.
};

// Takes a line at a time, as nothing tells its first lines from those of a program's log.
class FoldedReader {
 public:
  // False if the line is no stack with a count.
  bool read(const Lines& lines);
  [[nodiscard]] bool has_seen_a_stack() const { return has_seen_a_stack_; }
  Profile finish(const Lines& lines);

 private:
  std::size_t region_of(std::string_view frame);

  StackCounter counter_{"folded", "samples", "count"};
  TextMap<std::size_t> frames_;
  std::vector<std::size_t> stack_;
  bool has_seen_a_stack_ = false;
  bool always_two_counts_ = true;
};

}  // namespace perfgate::formats
