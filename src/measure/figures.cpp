#include "measure/figures.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/text.hpp"
#include "formats/formats.hpp"
#include "formats/profile_results.hpp"
#include "formats/profiles.hpp"

namespace perfgate::measure {

FigureReader::FigureReader(const config::Benchmark& benchmark, Side side, std::string format,
                           fs::path output_file, fs::path steps_file)
    : benchmark_(benchmark),
      side_(side),
      format_(std::move(format)),
      output_file_(std::move(output_file)),
      steps_file_(std::move(steps_file)) {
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
  const bool may_be_printed =
      output_file_.empty() ||
      (format_ == "tau" && !benchmark_.command.mentions(config::output_placeholder));
  if (!format_.empty() && may_be_printed && stream == process::Stream::output) {
    printed_.add(chunk);
  }
}

Figures FigureReader::finish(const process::Finished& finished) {
  std::string text = printed_.take();
  const bool is_profile = formats::is_profile_format(format_) ||
                          (format_ == formats::any_format && formats::holds_profiles(output_file_));
  if (!output_file_.empty()) {
    if (!(is_profile ? fs::exists(output_file_) : fs::is_regular_file(output_file_))) {
      throw Error("it did not write the file {output}",
                  "check the option that names the file, or drop {output} to have standard "
                  "output read");
    }
    if (!is_profile) text = read_file(output_file_);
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
  if (is_profile) {
    figures.results = read_profile(text);
  } else if (!format_.empty()) {
    figures.results =
        formats::read(format_, {text, output_file_.empty() ? "standard output" : "{output}"});
  }
  return figures;
}

double FigureReader::steps() const {
  const auto& [count, file, pattern] = benchmark_.steps;
  if (!pattern) return count;
  std::string settings;
  for (const std::string& line : split(without_byte_order_mark(read_file(steps_file_)), '\n')) {
    const std::string_view setting = trim(std::string_view(line).substr(0, line.find('#')));
    settings.append(setting) += '\n';
  }
  std::vector<double> found;
  pattern->find(settings, found);
  if (found.empty() || found.back() < 1) {
    throw Error(fmt::format("{} finds no number of steps in {}", quote(pattern->text()),
                            quote(file.string())),
                "check the pattern against the file; what follows a # is not read");
  }
  return found.back();
}

formats::Results FigureReader::read_profile(const std::string& printed) const {
  const std::string format = format_ == formats::any_format ? "" : format_;
  std::istringstream stream(printed);
  // TAU's folder is made for it, so an empty one may mean that the profile was printed.
  const bool is_printed = output_file_.empty() ||
                          (fs::is_empty(output_file_) && formats::starts_like_a_profile(printed));
  formats::Profile profile =
      is_printed ? formats::read_profile(format, stream, "standard output")
                 : formats::combine(formats::read_profile_runs(format, output_file_), false);
  std::optional<formats::MainLoop> loop;
  if (!benchmark_.main_loop.empty()) loop = {benchmark_.main_loop, steps()};
  return formats::results_of(std::move(profile), loop);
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
