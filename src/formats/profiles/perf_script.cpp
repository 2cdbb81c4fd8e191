#include <algorithm>
#include <utility>

#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/profiles.hpp"
#include "formats/profiles/symbols.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

// A sample is a line for each frame, innermost first, and then an empty line.
class SampleReader {
 public:
  explicit SampleReader(double seconds) : seconds_(seconds) { out_.counter("cpu_time", "s"); }

  // "  4005d0 work (/path/app)".
  void read_frame(std::string_view line) {
    const std::size_t gap = line.find(' ');
    if (gap == std::string_view::npos || !line.ends_with(')')) return;
    if (gap == 16 && line.starts_with("ffff")) {
      in_kernel_ = in_kernel_ || stack_.empty();
      return;
    }
    const std::string_view frame = line.substr(gap + 1);
    // Without frame pointers, what perf takes for callers is often no code at all.
    if (frame == "[unknown] ([unknown])" && !stack_.empty()) return;
    auto known = frames_.find(frame);
    if (known == frames_.end()) known = frames_.emplace(frame, region_of(frame)).first;
    stack_.push_back(known->second);
  }

  void end_sample() {
    std::reverse(stack_.begin(), stack_.end());
    // The user can do nothing about the kernel's own functions, only about what asks for them.
    if (std::exchange(in_kernel_, false)) {
      const auto& regions = out_.profile.regions;
      stack_.push_back(
          out_.region(stack_.empty() ? "[kernel]" : "[kernel] for " + regions[stack_.back()].name));
    }
    if (!stack_.empty()) out_.add_stack(stack_, seconds_);
    stack_.clear();
  }

  std::optional<Profile> finish() {
    end_sample();
    out_.profile.sample_cost = seconds_;
    if (out_.profile.regions.empty()) return std::nullopt;
    return out_.finish();
  }

 private:
  std::size_t region_of(std::string_view frame) {
    std::size_t object = frame.find(" (/");
    if (object == std::string_view::npos) object = frame.rfind(" (");
    const std::string_view symbol = frame.substr(0, object);
    if (symbol != "[unknown]" || object == std::string_view::npos)
      return out_.region(function_name(symbol));
    return out_.region(unnamed_code_in(frame.substr(object + 2, frame.size() - object - 3)));
  }

  double seconds_;
  ProfileBuilder out_{"perf"};
  TextMap<std::size_t> frames_;
  std::vector<std::size_t> stack_;
  bool in_kernel_ = false;
};

}  // namespace

std::optional<Profile> read_perf_script(const fs::path& file, double seconds) {
  SampleReader reader(seconds);
  for (Lines lines(file); lines.next();) {
    const std::string_view line = trim(lines.text());
    line.empty() ? reader.end_sample() : reader.read_frame(line);
  }
  return reader.finish();
}

}  // namespace perfgate::formats
