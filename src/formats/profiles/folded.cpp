
#include "formats/expression.hpp"
#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/symbols.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

// A stack may begin with the ids of its process and thread.
std::string_view without_id(std::string_view frame) {
  static const Expression process(R"(P\d+|process \d+\b.*)");
  static const Expression thread(R"(T\d+|thread \(?(?:0x[0-9A-Fa-f]+|\d+)\b.*)");
  if (frame.empty() || std::string_view("PpTt").find(frame.front()) == std::string_view::npos)
    return frame;
  if (process.matches(frame)) return "[process]";
  return thread.matches(frame) ? "[thread]" : frame;
}

// Without annotations, offsets and line numbers.
std::string lasting_name(std::string_view frame) {
  static const ByteRegex passing(R"((?:_\[[a-z0-9]\]|\+0x[0-9a-f]+|:\d+|-(?:\d+|\?)/\d+)+(\)?)$)");
  std::string name(frame);
  RE2::Replace(&name, passing, R"(\1)");
  return function_name(name);
}

// Takes a line at a time, as nothing tells its first lines from those of a program's log.
class FoldedReader {
 public:
  FoldedReader() { out_.counter("samples", "count"); }

  [[nodiscard]] bool has_seen_a_stack() const { return has_seen_a_stack_; }

  // False if the line is no stack with a count.
  bool read(const Lines& lines) {
    const std::string_view line = trim(lines.text());
    const std::size_t gap = line.find_last_of(" \t");
    const auto count = parse_number(line.substr(gap + 1));
    if (gap == std::string_view::npos || !count || *count < 0 || *count > 1e80) {
      // A damaged first line is still told from a log's by its unspaced semicolons.
      static const ByteRegex two_frames(R"(^[^\s;]+;[^\s;])");
      has_seen_a_stack_ = has_seen_a_stack_ || RE2::PartialMatch(std::string(line), two_frames);
      return false;
    }
    const std::string_view frames = trim(line.substr(0, gap));
    always_two_counts_ = always_two_counts_ && frames.find(' ') != std::string_view::npos &&
                         parse_number(frames.substr(frames.rfind(' ') + 1));
    stack_.clear();
    for (std::size_t start = 0; start < frames.size();) {
      const std::size_t end = std::min(frames.find(';', start), frames.size());
      const std::string_view frame = frames.substr(start, end - start);
      stack_.push_back(
          region_of(stack_.size() < 2 && end < frames.size() ? without_id(frame) : frame));
      start = end + 1;
    }
    has_seen_a_stack_ =
        has_seen_a_stack_ || stack_.size() > 1 || frames.find(' ') == std::string_view::npos;
    out_.check_limits(lines);
    out_.add_stack(stack_, *count);
    return true;
  }

  Profile finish(const Lines& lines) {
    if (always_two_counts_) {
      lines.fail("every line has two counts, as in a differential file",
                 "give base's stacks and head's as two files");
    }
    if (out_.profile.counters.front().total == 0)
      lines.fail("the stacks have no samples", "profile a longer run");
    return out_.finish();
  }

 private:
  std::size_t region_of(std::string_view frame) {
    constexpr std::size_t most_remembered = 200'000;
    frame = is_address(frame) ? "[unknown]" : frame.substr(0, frame.rfind("+0x"));
    if (const auto known = frames_.find(frame); known != frames_.end()) return known->second;
    const std::size_t region = out_.region(lasting_name(frame));
    if (frames_.size() < most_remembered) frames_.emplace(frame, region);
    return region;
  }

  ProfileBuilder out_{"folded"};
  TextMap<std::size_t> frames_;
  std::vector<std::size_t> stack_;
  bool has_seen_a_stack_ = false;
  bool always_two_counts_ = true;
};

}  // namespace

bool is_blank_or_comment(std::string_view line) {
  return trim(line).empty() || (line.starts_with('#') && !opens_callgrind(line));
}

// A log can begin with anything, so a line that is no folded stack is an error only at the end.
std::optional<Profile> read_log_or_stacks(const std::string& format, Lines& lines) {
  FoldedReader folded;
  std::optional<Error> damage;
  while (lines.next()) {
    if (format != "folded" && opens_tinyprofiler(lines.text())) return read_tinyprofiler(lines);
    if (format == "tinyprofiler" || damage || is_blank_or_comment(lines.text()) ||
        folded.read(lines))
      continue;
    damage = lines.error(quote(lines.text()) + " should be a stack and a count, as 'main;work 12'");
  }
  if (format != "folded" && !folded.has_seen_a_stack()) return std::nullopt;
  if (damage) throw Error(*damage);
  return folded.finish(lines);
}

}  // namespace perfgate::formats
