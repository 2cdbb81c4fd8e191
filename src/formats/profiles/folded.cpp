#include <re2/re2.h>

#include <utility>

#include "formats/expression.hpp"
#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/symbols.hpp"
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
  static const RE2 passing(R"((?:_\[[a-z0-9]\]|\+0x[0-9a-f]+|:\d+|-(?:\d+|\?)/\d+)+(\)?)$)",
                           RE2::Latin1);
  std::string name(frame);
  RE2::Replace(&name, passing, R"(\1)");
  return function_name(name);
}

}  // namespace

StackCounter::StackCounter(std::string format, std::string_view counter, std::string_view unit)
    : out(std::move(format)) {
  out.counter(counter, unit);
}

void StackCounter::add(const std::vector<std::size_t>& regions, double cost) {
  ++stacks_;
  last_stack_of_.resize(out.profile.regions.size());
  for (const std::size_t region : regions) {
    // Once for each stack, even under recursion.
    if (std::exchange(last_stack_of_[region], stacks_) != stacks_)
      out.cost(region, 0).inclusive += cost;
  }
  out.cost(regions.back(), 0).exclusive += cost;
  out.profile.counters.front().total += cost;
  out.stacks.add(regions, cost);
}

std::size_t FoldedReader::region_of(std::string_view frame) {
  constexpr std::size_t most_remembered = 200'000;
  frame = is_address(frame) ? "[unknown]" : frame.substr(0, frame.rfind("+0x"));
  if (const auto known = frames_.find(frame); known != frames_.end()) return known->second;
  const std::size_t region = counter_.out.region(lasting_name(frame));
  if (frames_.size() < most_remembered) frames_.emplace(frame, region);
  return region;
}

bool FoldedReader::read(const Lines& lines) {
  const std::string_view line = trim(lines.text());
  const std::size_t gap = line.find_last_of(" \t");
  const auto count = parse_number(line.substr(gap + 1));
  if (gap == std::string_view::npos || !count || *count < 0 || *count > 1e80) {
    // A damaged first line is still told from a log's by its unspaced semicolons.
    static const RE2 two_frames(R"(^[^\s;]+;[^\s;])", RE2::Latin1);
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
  counter_.out.check_limits(lines);
  counter_.add(stack_, *count);
  return true;
}

Profile FoldedReader::finish(const Lines& lines) {
  if (always_two_counts_) {
    lines.fail("every line has two counts, as in a differential file",
               "give base's stacks and head's as two files");
  }
  if (counter_.out.profile.counters.front().total == 0)
    lines.fail("the stacks have no samples", "profile a longer run");
  return counter_.out.finish();
}

}  // namespace perfgate::formats
