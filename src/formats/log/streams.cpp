#include "formats/log/streams.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "util/error.hpp"
#include "util/files.hpp"
#include "util/lists.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

struct InNaturalOrder {
  bool operator()(const std::string& one, const std::string& other) const {
    return strverscmp(one.c_str(), other.c_str()) < 0;
  }
};

}  // namespace

std::string plain_text(std::string_view text) {
  std::string plain = without_colour(without_byte_order_mark(text));
  if (plain.find('\0') != std::string::npos) std::ranges::replace(plain, '\0', in_place_of_nul);
  if (plain.find('\r') == std::string::npos) return plain;
  static const ByteRegex line_end("\r+\n?");
  RE2::GlobalReplace(&plain, line_end, "\n");
  return plain;
}

std::vector<Stream> gather_streams(const std::vector<LogLine>& lines, std::size_t lines_before,
                                   const std::string& name) {
  std::map<std::string, Stream, InNaturalOrder> streams;
  std::size_t gaps = 0;
  std::size_t number = lines_before;
  for (const auto& [key, text] : lines) {
    Stream& stream = streams.try_emplace(key, Stream{"", number, number}).first->second;
    if ((gaps += number - stream.last_line) > max_input_bytes / 4) {
      throw Error(name + ":1: too many programs' lines are mixed in this log",
                  "save the benchmarks' own output");
    }
    for (; stream.last_line < number; ++stream.last_line) stream.text.append(taken_line) += '\n';
    stream.text += text;
    stream.last_line = ++number;
  }
  return values_in_order(std::move(streams));
}

std::vector<Stream> streams_of(std::string text, const std::string& name) {
  // As GitHub, GitLab, Jenkins and Docker write it. GitLab then numbers its pipes.
  static const ByteRegex time_stamp(
      R"((?m)^\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z\]?( \d\d[OE][ +]| |$))");
  RE2::GlobalReplace(&text, time_stamp, "");
  std::vector<Stream> programs = gather_streams(without_prefixes(text), 0, name);
  if (programs.empty()) programs.push_back({std::move(text)});

  std::vector<Stream> all;
  for (Stream& program : programs) {
    auto packages = gather_streams(unwrap_go_events(program, name), program.lines_before, name);
    if (packages.empty()) all.push_back(std::move(program));
    std::ranges::move(packages, std::back_inserter(all));
  }
  return all;
}

}  // namespace perfgate::formats
