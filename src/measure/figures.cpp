#include "measure/figures.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "formats/formats.hpp"

namespace perfgate::measure {
namespace {

constexpr std::size_t max_printed_bytes = 16 * mebibyte;

}  // namespace

FigureReader::FigureReader(const config::Benchmark& benchmark, Side side, fs::path output_file)
    : benchmark_(benchmark), side_(side), output_file_(std::move(output_file)) {
  for (const auto& metric : benchmark.patterns) {
    const formats::PatternScanner scanner(metric.pattern);
    scanners_.push_back({scanner, scanner});
  }
}

void FigureReader::feed(process::Stream stream, std::string_view chunk) {
  // With a format, the file is the format's; patterns then read the streams.
  if (output_file_.empty() || !benchmark_.format.empty()) {
    for (auto& scanners : scanners_) scanners.at(static_cast<std::size_t>(stream)).feed(chunk);
  }
  if (!benchmark_.format.empty() && output_file_.empty() && stream == process::Stream::output &&
      printed_.size() <= max_printed_bytes) {
    printed_ += chunk;
  }
}

Figures FigureReader::finish(const process::Finished& finished) {
  if (printed_.size() > max_printed_bytes) {
    throw Error(fmt::format("its standard output is over the limit of {} MiB",
                            max_printed_bytes / mebibyte),
                "have it write its results to the file {output}");
  }
  if (!output_file_.empty()) {
    if (!fs::is_regular_file(output_file_)) {
      throw Error("it did not write the file {output}",
                  "check the option that names the file, or drop {output} to have standard "
                  "output read");
    }
    printed_ = read_file(output_file_);
    if (benchmark_.format.empty()) {
      for (auto& scanners : scanners_) scanners.front().feed(printed_);
    }
  }

  Figures figures;
  if (benchmark_.timed) {
    const auto subjects = benchmark_.subjects();
    const std::array values{finished.usage.wall_seconds, finished.usage.cpu_seconds,
                            finished.usage.peak_bytes};
    for (std::size_t i = 0; i < values.size(); ++i) {
      figures.readings.push_back({benchmark_.name, subjects[i].metric, {values.at(i)}});
    }
  }
  for (std::size_t i = 0; i < scanners_.size(); ++i) read_pattern(i, finished, figures);
  if (!benchmark_.format.empty()) read_format(printed_, figures);
  return figures;
}

void FigureReader::read_pattern(std::size_t index, const process::Finished& finished,
                                Figures& figures) {
  const config::PatternMetric& wanted = benchmark_.patterns[index];
  try {
    // Standard error counts only where standard output has no match.
    std::vector<double> values = scanners_[index].front().finish();
    if (values.empty()) values = scanners_[index].back().finish();
    if (values.empty()) {
      throw Error(fmt::format("nothing that it printed matches {}{}", quote(wanted.pattern.text()),
                              finished.last_lines(10)),
                  "check the pattern against the program's output");
    }
    for (double& value : values) value *= wanted.scale;
    figures.readings.push_back({benchmark_.name, wanted.metric, std::move(values)});
  } catch (const Error& error) {
    figures.missing.push_back(
        {wanted.metric,
         {FaultKind::unreadable, side_,
          fmt::format("{} gave no figure for {} on {}: {}", quote(benchmark_.name),
                      quote(wanted.metric.name), name_of(side_), error.cause_and_fix())}});
  }
}

void FigureReader::read_format(const std::string& text, Figures& figures) const {
  const std::string name = output_file_.empty() ? "standard output" : "{output}";
  for (Reading& reading : formats::read(benchmark_.format, {text, name})) {
    reading.benchmark = benchmark_.name + "/" + reading.benchmark;
    figures.readings.push_back(std::move(reading));
  }
}

}  // namespace perfgate::measure
