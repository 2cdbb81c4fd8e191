#pragma once

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "app/request.hpp"
#include "cli/options.hpp"

// The flags that several commands have.
namespace perfgate::cli {

// An empty value is usually an unset shell variable, and must not pass for "not given".
inline const CLI::Validator not_empty(
    [](const std::string& value) { return trim(value).empty() ? "the value is empty" : ""; }, "");

template <class T>
CLI::Option* add(CLI::App& verb, const std::string& name, T& target, const std::string& type,
                 const std::string& help) {
  return verb.add_option(name, target, help)
      ->type_name(type)
      ->check(not_empty)
      ->allow_extra_args(false);
}

// An option whose text `parse` turns into an optional value.
template <class T, class Parse>
CLI::Option* add_parsed(CLI::App& verb, const std::string& name, T& target, Parse parse,
                        const std::string& example, const std::string& help) {
  const auto store = [&verb, &target, parse, name, example](const std::string& text) {
    if (!verb.parsed()) return;  // CLI11 gives environment variables to every command.
    const auto value = parse(text);
    if (!value) {
      throw Error(fmt::format("{} cannot be {}", name, quote(text)),
                  fmt::format("write it as in '{} {}'", name, example));
    }
    target = static_cast<T>(*value);
  };
  return verb.add_option_function<std::string>(name, store, help)->type_name(example);
}

// An option that may be repeated. `take` gets each value.
template <class Take>
CLI::Option* add_repeated(CLI::App& verb, const std::string& name, Take take,
                          const std::string& type, const std::string& help) {
  const auto store = [take](const CLI::results_t& all) { std::ranges::for_each(all, take); };
  return verb.add_option_function<CLI::results_t>(name, store, help + "; may be repeated")
      ->type_name(type)
      ->allow_extra_args(false);
}

// A whole number above 0.
std::optional<std::uint64_t> parse_positive(const std::string& text);

void add_rules_flags(CLI::App& verb, app::RulesRequest& request);
void add_accept_flag(CLI::App& verb, std::vector<std::string>& globs);
void add_accepting_flags(CLI::App& verb, app::AcceptingRequest& request);
void add_shard_flag(CLI::App& verb, Shard& shard);
void add_format_and_seed_flags(CLI::App& verb, std::string& format, std::uint64_t& seed);
void add_building_flags(CLI::App& verb, app::MeasuringRequest& request);
// Those of the next that need no build.
void add_timing_flags(CLI::App& verb, app::MeasuringRequest& request);
void add_measuring_flags(CLI::App& verb, app::MeasuringRequest& request);

// Returns --history.
CLI::Option* add_storing_flags(CLI::App& verb, app::StoringRequest& request);

void add_output_flag(CLI::App& verb, std::string_view name, std::string_view what);

enum class Shown { verdicts, explanation, history };

// One for each format that can show that.
void add_report_flags(CLI::App& verb, Options& options, Shown shown = Shown::verdicts);

}  // namespace perfgate::cli
