#include "workload/program/figures.hpp"

#include <fmt/format.h>

#include <sstream>

#include "formats/folder.hpp"
#include "formats/formats.hpp"
#include "formats/profiles/profile_results.hpp"
#include "formats/profiles/profiles.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::workload {
namespace {

// One for each name, in order of first appearance.
std::vector<Reading> readings_of(const std::vector<formats::Figure>& figures,
                                 const PatternMetric& wanted, double scale) {
  std::vector<Reading> readings;
  std::map<std::string, std::size_t> places;
  for (const auto& [value, name, unit, unread] : figures) {
    const auto [place, is_new] = places.try_emplace(name, readings.size());
    const std::string& own_unit = unit.unit.empty() ? wanted.metric.unit : unit.unit;
    if (is_new) {
      readings.push_back({{name},
                          unit.unit.empty()
                              ? wanted.metric
                              : make_metric(wanted.metric.name, unit, wanted.better)});
    }
    Reading& reading = readings[place->second];
    if (reading.metric.unit != own_unit) {
      throw Error(fmt::format("its figures are in both {} and {}", quote(reading.metric.unit),
                              quote(own_unit)),
                  "give each kind of unit a [[benchmark.metric]] of its own");
    }
    reading.values.push_back(value * scale);
  }
  return readings;
}

}  // namespace

FigureReader::FigureReader(const std::string& name, const Output& output, Side side,
                           FigureSource source)
    : name_(name), output_(output), side_(side), source_(std::move(source)) {
  for (const auto& metric : output.patterns) {
    const formats::PatternScanner scanner(metric.pattern);
    scanners_.push_back({scanner, scanner});
  }
  if (output.expected) signs_.assign(2, formats::PatternScanner(*output.expected));
}

void FigureReader::feed(os::Stream stream, std::string_view chunk) {
  if (!signs_.empty()) signs_.at(static_cast<std::size_t>(stream)).feed(chunk);
  // With a format, the file is the format's; patterns then read the streams.
  if (source_.output_file.empty() || !source_.format.empty()) {
    for (auto& scanners : scanners_) scanners.at(static_cast<std::size_t>(stream)).feed(chunk);
  }
  if (keeps_what_is_printed() && stream == os::Stream::output) printed_.add(chunk);
}

Figures FigureReader::finish(const os::Finished& finished) {
  std::string text = printed_.take();
  Figures figures{.printed = output_.is_compared ? text : ""};
  if (output_.expected && signs_.front().finish().empty() && signs_.back().finish().empty()) {
    throw Error("nothing that it printed matches its 'expect', " + quote(output_.expected->text()),
                "find why it did not do its work, or correct 'expect'");
  }
  const bool is_profile =
      formats::is_profile_format(source_.format) ||
      (source_.format == formats::any_format && formats::holds_profiles(source_.output_file));
  const bool is_folder = !source_.format.empty() && fs::is_directory(source_.output_file);
  if (!source_.output_file.empty()) {
    if (!is_folder && !fs::is_regular_file(source_.output_file)) {
      throw Error("it did not write the file {output}",
                  "check the option that names the file, or drop {output} to have standard "
                  "output read");
    }
    if (!is_profile && !is_folder) text = read_file(source_.output_file);
    if (source_.format.empty()) {
      for (auto& scanners : scanners_) scanners.front().feed(text);
    }
  }

  if (output_.timed) {
    const std::array values{finished.usage.wall_seconds / source_.iterations,
                            finished.usage.cpu_seconds / source_.iterations,
                            finished.usage.peak_bytes};
    for (std::size_t i = 0; i < values.size(); ++i) {
      figures.readings.push_back({{name_}, timed_metrics()[i], {values.at(i)}});
    }
  }
  if (output_.idle) {
    std::vector<formats::Figure> nanoseconds(1);
    output_.idle->find(text, nanoseconds);
    figures.idle_seconds = nanoseconds.back().value * 1e-9;
  }
  if (is_profile) {
    figures.results = read_profile(text);
  } else if (is_folder) {
    figures.results = formats::as_one_run(
        formats::read_folder(source_.format, source_.output_file, source_.good_statuses));
  } else if (!source_.format.empty()) {
    figures.results = formats::read(
        source_.format, {text, source_.output_file.empty() ? "standard output" : "{output}",
                         source_.good_statuses});
  }
  for (std::size_t i = 0; i < scanners_.size(); ++i) read_pattern(i, finished, figures);
  if (finished.service) add_service(*finished.service, figures);
  std::vector<formats::Figure> cpu;
  if (output_.cpu) output_.cpu->find(text, cpu);
  if (!cpu.empty() && !figures.readings.empty()) {
    const Reading& time = figures.readings.front();
    figures.timed_part = {
        time.values.back(), cpu.back().value * 1e-9 / source_.iterations, {time.metric.name}};
  }
  return figures;
}

void FigureReader::add_service(const os::ServiceOutcome& service, Figures& figures) const {
  for (const std::string& host : figures.results.hosts) {
    if (host.ends_with(":" + std::to_string(service.port))) continue;
    throw Error(fmt::format("its load went to {}, and not to its service", quote(host)),
                "put {port} in the URL");
  }
  // What a server spends on failing says nothing.
  for (const formats::Absence& absence : figures.results.absences) {
    if (absence.kind != formats::Absence::Kind::failed) continue;
    throw Error({absence.message, "find why the service fails these requests",
                 service.log.empty() ? "" : "\n  The service's log ends:" + service.log + "\n"});
  }
  const double requests = figures.results.requests;
  figures.readings.push_back(
      {{name_},
       output_.of_service.front(),
       {service.cpu_seconds / (requests > 0 ? requests : source_.iterations)},
       requests > 0 ? "This is the time for one request." : ""});
  figures.readings.push_back({{name_}, output_.of_service.back(), {service.peak_bytes}});
}

double FigureReader::steps() const {
  const auto& [count, file, pattern] = output_.steps;
  if (!pattern) return count;
  std::string settings;
  for (const std::string& line :
       split(without_byte_order_mark(read_file(source_.steps_file)), '\n')) {
    const std::string_view setting = trim(std::string_view(line).substr(0, line.find('#')));
    settings.append(setting) += '\n';
  }
  std::vector<formats::Figure> found;
  pattern->find(settings, found);
  if (found.empty() || found.back().value < 1) {
    throw Error(fmt::format("{} finds no number of steps in {}", quote(pattern->text()),
                            quote(file.string())),
                "check the pattern against the file; what follows a # is not read");
  }
  return found.back().value;
}

formats::Results FigureReader::read_profile(const std::string& printed) const {
  const std::string format = source_.format == formats::any_format ? "" : source_.format;
  std::istringstream stream(printed);
  // TAU's folder is made for it, so an empty one may mean that the profile was printed.
  const bool is_printed = source_.output_file.empty() || (fs::is_empty(source_.output_file) &&
                                                          formats::starts_like_a_profile(printed));
  Profile profile =
      is_printed ? formats::read_profile(format, stream, "standard output")
                 : formats::combine(formats::read_profile_runs(format, source_.output_file), false);
  std::optional<formats::MainLoop> loop;
  if (!output_.main_loop.empty()) loop = {output_.main_loop, steps()};
  return formats::results_of(std::move(profile), loop);
}

void FigureReader::read_pattern(std::size_t index, const os::Finished& finished, Figures& figures) {
  const PatternMetric& wanted = output_.patterns[index];
  try {
    // Standard error counts only where standard output has no match.
    std::vector<formats::Figure> values = scanners_[index].front().finish();
    if (values.empty()) values = scanners_[index].back().finish();
    if (values.empty()) {
      throw Error(fmt::format("nothing that it printed matches {}{}", quote(wanted.pattern.text()),
                              finished.last_lines(10)),
                  "check the pattern against the program's output");
    }
    for (const formats::Figure& figure : values) {
      if (figure.value != 0)
        figures.unread_units[{figure.name, wanted.metric.name}].insert(figure.unread);
    }
    const double scale = wanted.scale / (wanted.covers_all_iterations ? source_.iterations : 1);
    for (Reading& reading : readings_of(values, wanted, scale)) {
      const bool is_named = !reading.identity.name.empty();
      if (!is_named) reading.identity.name = name_;
      (is_named ? figures.results.readings : figures.readings).push_back(std::move(reading));
    }
  } catch (const Error& error) {
    figures.missing.push_back(
        {wanted.metric,
         {FaultKind::unreadable, side_,
          masked_output(error.problem())
              .after(fmt::format("{} gave no figure for {} on {}: ", quote(name_),
                                 quote(wanted.metric.name), name_of(side_)))}});
  }
}

}  // namespace perfgate::workload
