#include "support/results_text.hpp"

#include <fmt/format.h>

#include "formats/formats.hpp"

namespace perfgate::testing {

std::string results_in(const std::string& text, const std::string& format) {
  const formats::Results results = formats::read(format, {text, "f"});
  std::string lines = results.format + "\n";
  for (const Reading& reading : results.readings) {
    const Metric& metric = reading.metric;
    lines += fmt::format("{} | {} {} {}", reading.identity.full(), metric.name, metric.unit,
                         metric.better ? name_of(*metric.better) : "?");
    if (metric.usual.action != Action::fail) lines += " " + name_of(metric.usual.action);
    lines += " |";
    for (const double value : reading.values) lines += fmt::format(" {:.6g}", value);
    lines += "\n";
  }
  for (const formats::Absence& absence : results.absences) {
    constexpr auto kinds = spelled("failed", "skipped", "ignored", "not finite");
    lines += fmt::format("{} | {} {}\n", absence.identity.full(), absence.metric.name,
                         kinds.at(static_cast<std::size_t>(absence.kind)));
  }
  for (const Problem& problem : results.unread) lines += "unread: " + problem.cause + "\n";
  return lines;
}

std::string complaints_about(const std::string& text, const std::string& format) {
  try {
    std::string all;
    for (const Problem& problem : formats::read(format, {text, "f"}).unread)
      all += problem.text() + "\n";
    return all;
  } catch (const Error& error) {
    return error.problem().text();
  }
}

}  // namespace perfgate::testing
