#include <fmt/format.h>

#include <map>

#include "formats/expression.hpp"
#include "formats/log/streams.hpp"
#include "util/error.hpp"
#include "util/json/read.hpp"

// `go test -json` wraps the usual text in events. One line may come in several of them, and those
// of different packages may alternate.
namespace perfgate::formats {
namespace {

class GoEvents {
 public:
  // Throws Error if it is not valid.
  LogLine unwrap(std::string_view line) {
    JsonDocument json(line, "", "");
    const JsonField event = json.root();
    const std::string package = event["Package"].text();
    const auto [place, is_new] = packages_.try_emplace(package);
    auto& [unfinished, has_failed] = place->second;
    if (is_new && !package.empty()) unfinished = "pkg: " + package + "\n";
    const std::string output = plain_text(event["Output"].text());
    unfinished += output;
    has_failed = has_failed || output.find("FAIL") != std::string::npos;
    if (event["Action"].text() == "fail" && !std::exchange(has_failed, true))
      unfinished += fmt::format("\nFAIL\t{}\t0s\n", package);

    const std::size_t end = unfinished.rfind('\n') + 1;
    LogLine whole{package, end == 0 ? std::string(taken_line) + "\n" : unfinished.substr(0, end)};
    unfinished.erase(0, end);
    return whole;
  }

  void add_unfinished(std::vector<LogLine>& lines) const {
    for (const auto& [name, package] : packages_) {
      if (package.unfinished.empty()) continue;
      std::ranges::find(lines.rbegin(), lines.rend(), name, &LogLine::stream)->text +=
          package.unfinished;
    }
  }

 private:
  struct Package {
    std::string unfinished;
    bool has_failed = false;
  };

  std::map<std::string, Package> packages_;
};

}  // namespace

std::vector<LogLine> unwrap_go_events(const Stream& stream, const std::string& name) {
  static const Expression event(R"x(^\{("\w+": ?("([^"\\\n]|\\.)*"|[-+.\deE]+), ?)*"Action": ?")x");
  static const Expression cut_off(R"(^\{[^\n]*[^}\s]\z)");
  if (stream.text.find("\"Action\"") == std::string::npos || !event.is_in(stream.text)) return {};
  GoEvents events;
  std::vector<LogLine> lines;
  each_whole_line(stream.text, [&](std::string_view line) {
    if (cut_off.is_in(line)) {
      throw Error(
          fmt::format("{}:{}: the event is cut off", name, stream.lines_before + lines.size() + 1),
          "give the whole output of 'go test -json', as it was written");
    }
    lines.push_back({"", std::string(line)});
    try {
      if (event.is_in(line)) lines.back() = events.unwrap(line);
    } catch (const Error&) {
      // It stays as it is, and is reported if it holds a result.
    }
  });
  events.add_unfinished(lines);
  return lines;
}

}  // namespace perfgate::formats
