#include "workload/program/program.hpp"

#include "config/table.hpp"

namespace perfgate::workload {

std::vector<std::string> Program::keys_and(std::vector<std::string> more) {
  more.insert(more.begin(),
              {"timeout", "env", "cwd", "stdin", "setup", "prepare", "min_sample_time"});
  return more;
}

Program Program::read(const config::Table& table) {
  Program program;
  if (const auto key = table.find("setup")) program.setup = key->command();
  if (const auto key = table.find("prepare")) program.prepare = key->command();
  if (const auto key = table.find("env")) program.env = key->environment();
  if (const auto key = table.find("cwd")) program.cwd = key->text();
  if (const auto key = table.find("stdin")) program.input = key->text();
  if (const auto key = table.find("timeout")) program.timeout = key->duration();
  if (const auto key = table.find("min_sample_time")) program.min_sample_time = key->duration();
  return program;
}

void Program::fill(const config::Filling& filling) {
  for (Command* const each : {&command, &setup, &prepare}) filling.command(*each);
  if (service) {
    filling.command(service->command);
    filling.command(service->ready);
  }
  filling.variables(env);
  filling.path(cwd);
  filling.path(input);
}

bool Output::is_open() const {
  return !format.empty() || std::ranges::any_of(patterns, [](const PatternMetric& each) {
    return each.pattern.is_open();
  });
}

std::vector<Metric> Output::printed_metrics() const {
  std::vector<Metric> metrics;
  metrics.reserve(patterns.size());
  for (const PatternMetric& pattern : patterns) metrics.push_back(pattern.metric);
  return metrics;
}

std::vector<Subject> Output::subjects() const {
  std::vector<Subject> all;
  for (std::size_t i = 0; timed && i < timed_metrics().size(); ++i)
    all.push_back({.metric = timed_metrics()[i]});
  for (const PatternMetric& each : patterns) {
    if (!each.pattern.is_open()) all.push_back({.metric = each.metric});
  }
  for (const Metric& metric : of_service) all.push_back({.metric = metric});
  return all;
}

const std::vector<Metric>& timed_metrics() {
  // Going parallel costs CPU time, and wall_time is gated beside it.
  static const std::vector<Metric> metrics{
      {"wall_time", "s", Direction::lower, false, {}, Gauge::wall_time},
      {"cpu_time", "s", Direction::lower, false, {.action = Action::warn}, Gauge::cpu_time},
      {"peak_rss", "B", Direction::lower, false, {}, Gauge::peak_memory}};
  return metrics;
}

}  // namespace perfgate::workload
