#include "measure/figures.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "formats/formats.hpp"

namespace perfgate::measure {

FigureReader::FigureReader(const config::Benchmark& benchmark, Side side, std::string format,
                           fs::path output_file)
    : benchmark_(benchmark),
      side_(side),
      format_(std::move(format)),
      output_file_(std::move(output_file)) {
  for (const auto& metric : benchmark.patterns) {
    const formats::PatternScanner scanner(metric.pattern);
    scanners_.push_back({scanner, scanner});
  }
}

void FigureReader::feed(process::Stream stream, std::string_view chunk) {
  // With a format, the file is the format's; patterns then read the streams.
  if (output_file_.empty() || !format_.empty()) {
    for (auto& scanners : scanners_) scanners.at(static_cast<std::size_t>(stream)).feed(chunk);
  }
  if (!format_.empty() && output_file_.empty() && stream == process::Stream::output) {
    printed_.add(chunk);
  }
}

Figures FigureReader::finish(const process::Finished& finished) {
  std::string text = printed_.take();
  if (!output_file_.empty()) {
    if (!fs::is_regular_file(output_file_)) {
      throw Error("it did not write the file {output}",
                  "check the option that names the file, or drop {output} to have standard "
                  "output read");
    }
    text = read_file(output_file_);
    if (format_.empty()) {
      for (auto& scanners : scanners_) scanners.front().feed(text);
    }
  }

  Figures figures;
  if (benchmark_.timed) {
    const auto subjects = benchmark_.subjects();
    const std::array values{finished.usage.wall_seconds, finished.usage.cpu_seconds,
                            finished.usage.peak_bytes};
    for (std::size_t i = 0; i < values.size(); ++i) {
      figures.readings.push_back({{benchmark_.name}, subjects[i].metric, {values.at(i)}});
    }
  }
  for (std::size_t i = 0; i < scanners_.size(); ++i) read_pattern(i, finished, figures);
  if (!format_.empty()) {
    figures.results =
        formats::read(format_, {text, output_file_.empty() ? "standard output" : "{output}"});
  }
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
    figures.readings.push_back({{benchmark_.name}, wanted.metric, std::move(values)});
  } catch (const Error& error) {
    figures.missing.push_back(
        {wanted.metric,
         {FaultKind::unreadable, side_,
          fmt::format("{} gave no figure for {} on {}: {}", quote(benchmark_.name),
                      quote(wanted.metric.name), name_of(side_), error.cause_and_fix())}});
  }
}

}  // namespace perfgate::measure
