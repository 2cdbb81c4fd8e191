
#include <algorithm>
#include <charconv>
#include <utility>

#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/profiles.hpp"
#include "formats/profiles/symbols.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

// A sample is a line for each frame, innermost first, and then an empty line.
class SampleReader {
 public:
  SampleReader(double seconds, SampledPlaces& places) : seconds_(seconds), places_(places) {
    out_.counter("cpu_time", "s");
  }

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
    if (known == frames_.end()) known = frames_.emplace(frame, frame_of(frame)).first;
    const auto& [region, owner, object, source] = known->second;
    // What a runtime does for a function is that function's cost.
    if (owner == Owner::user && is_all_runtime_) stack_.clear();
    if (stack_.empty()) source_ = source;
    constexpr std::size_t most_places = 12;
    std::uint64_t offset = 0;
    std::from_chars(line.data(), line.data() + gap, offset, 16);
    // A caller's address is that of the instruction after its call.
    if (code_.size() < most_places) code_.emplace_back(object, offset - (code_.empty() ? 0 : 1));
    is_all_runtime_ = is_all_runtime_ && owner == Owner::runtime;
    stack_.push_back(region);
  }

  void end_sample() {
    std::reverse(stack_.begin(), stack_.end());
    // The user can do nothing about the kernel's own functions, only about what asks for them.
    if (std::exchange(in_kernel_, false)) {
      const auto& regions = out_.profile.regions;
      stack_.push_back(
          out_.region(stack_.empty() ? "[kernel]" : "[kernel] for " + regions[stack_.back()].name));
    }
    if (!stack_.empty()) {
      out_.add_stack(stack_, seconds_);
      Region& region = out_.profile.regions[stack_.back()];
      (source_ ? region.lines[*source_] : places_[region.name][code_]) += seconds_;
    }
    stack_.clear();
    code_.clear();
    source_.reset();
    is_all_runtime_ = true;
  }

  std::optional<Profile> finish() {
    end_sample();
    out_.profile.sample_cost = seconds_;
    if (out_.profile.regions.empty()) return std::nullopt;
    return out_.finish();
  }

 private:
  // `user` is code that a runtime has compiled from the user's.
  enum class Owner { user, runtime, other };
  struct Frame {
    std::size_t region;
    Owner owner;
    std::string object;
    std::optional<SourceLine> source;  // Where a runtime tells it.
  };

  Frame frame_of(std::string_view frame) {
    static const ByteRegex perf_map(R"(/perf-\d+\.map$)");
    static const ByteRegex runtime(R"(/(node|nodejs|lib(node|jvm|c|m|stdc\+\+)\.so[\d.]*)$|^\[)");
    std::size_t gap = frame.find(" (/");
    if (gap == std::string_view::npos) gap = frame.rfind(" (");
    if (gap == std::string_view::npos) return {out_.region(function_name(frame)), Owner::other};
    const std::string_view symbol = frame.substr(0, gap);
    const std::string object(frame.substr(gap + 2, frame.size() - gap - 3));
    if (RE2::PartialMatch(object, perf_map)) {
      const auto name = jit_function_name(symbol);
      return {out_.region(name.value_or("the runtime's own code")),
              name ? Owner::user : Owner::runtime, "",
              name ? jit_source_line(symbol) : std::nullopt};
    }
    return {out_.region(symbol == "[unknown]" ? unnamed_code_in(object) : function_name(symbol)),
            RE2::PartialMatch(object, runtime) ? Owner::runtime : Owner::other, object};
  }

  double seconds_;
  SampledPlaces& places_;
  std::vector<CodePlace> code_;  // Of this sample.
  std::optional<SourceLine> source_;
  ProfileBuilder out_{"perf"};
  TextMap<Frame> frames_;
  std::vector<std::size_t> stack_;
  bool in_kernel_ = false;
  bool is_all_runtime_ = true;  // The frames of this sample so far.
};

}  // namespace

std::optional<Profile> read_perf_script(const fs::path& file, double seconds,
                                        SampledPlaces& places) {
  SampleReader reader(seconds, places);
  for (Lines lines(file); lines.next();) {
    const std::string_view line = trim(lines.text());
    line.empty() ? reader.end_sample() : reader.read_frame(line);
  }
  return reader.finish();
}

}  // namespace perfgate::formats
