#include "cli/flags.hpp"

#include <charconv>

#include "formats/formats.hpp"
#include "report/markdown/markdown.hpp"
#include "util/units.hpp"

namespace perfgate::cli {
namespace {

std::optional<std::uint64_t> parse_count(const std::string& text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc{} && *end == '\0' ? std::optional(count) : std::nullopt;
}

std::optional<std::uint64_t> parse_bytes(const std::string& text) {
  const auto size = parse_quantity(text);
  if (!size || size->unit != "B" || size->value < 0 || size->value > 1e18) return std::nullopt;
  return static_cast<std::uint64_t>(size->value);
}

std::optional<std::uint64_t> parse_markdown_limit(const std::string& text) {
  const auto bytes = parse_bytes(text);
  return bytes >= report::least_markdown_bytes ? bytes : std::nullopt;
}

Shard parse_shard(const std::string& text) {
  const auto parts = split(text, '/');
  const Shard shard{parse_count(parts.front()).value_or(0), parse_count(parts.back()).value_or(0)};
  if (parts.size() == 2 && shard.is_valid()) return shard;
  throw Error("--shard cannot be " + quote(text),
              fmt::format("write K/N, with K from 1 to N and N at most {}, as in '--shard 2/4'",
                          most_shards));
}

}  // namespace

std::optional<std::uint64_t> parse_positive(const std::string& text) {
  const auto count = parse_count(text);
  return count > 0U ? count : std::nullopt;
}

void add_rules_flags(CLI::App& verb, app::RulesRequest& request) {
  add(verb, "--config", request.config, "FILE", "Use this in place of the nearest perfgate.toml");
  add(verb, "--policy", request.policy.policy, "NAME|FILE",
      "default, strict, noisy-runner, ci-overlap, threshold-only, memory, or a file");
  add_parsed(verb, "--threshold", request.policy.threshold, parse_percentage, "5%",
             "How much worse is a regression; overrides every rule");
  add(verb, "--filter", request.selection.globs, "GLOB",
      "Only benchmarks with such a name; may be repeated");
  add(verb, "--exclude", request.selection.excluded, "GLOB",
      "Leave out benchmarks with such a name; may be repeated");
}

void add_accept_flag(CLI::App& verb, std::vector<std::string>& globs) {
  add(verb, "--accept", globs, "GLOB",
      "Let these benchmarks regress, or fail on base; may be repeated");
}

void add_accepting_flags(CLI::App& verb, app::AcceptingRequest& request) {
  add_accept_flag(verb, request.globs);
  add(verb, "--accept-label", request.label, "NAME",
      "In CI, let the change's label NAME accept all, and 'NAME: GLOB' those benchmarks");
}

void add_shard_flag(CLI::App& verb, Shard& shard) {
  const auto store = [&shard](const std::string& text) { shard = parse_shard(text); };
  verb.add_option_function<std::string>("--shard", store,
                                        "Only the Kth of N even parts of the suite")
      ->type_name("K/N");
}

void add_format_and_seed_flags(CLI::App& verb, std::string& format, std::uint64_t& seed) {
  add(verb, "--format", format, "NAME",
      "The format of the results (default for judge: by content): " +
          join(formats::format_names(), ", "))
      ->each(formats::check_format_name);
  add_parsed(verb, "--seed", seed, parse_count, "7",
             "Fixes the order of the runs (default: random)");
}

void add_timing_flags(CLI::App& verb, app::MeasuringRequest& request) {
  add_rules_flags(verb, request.rules);
  add_format_and_seed_flags(verb, request.format, request.seed);
  add_parsed(verb, "--budget", request.budget, parse_duration, "5m",
             "Time for measuring the whole suite");
  add_parsed(verb, "--jobs", request.jobs, parse_positive, "2",
             "The most cores to measure on at once (default: those that are there, up to 4)");
  add_parsed(verb, "--timeout", request.overrides.timeout, parse_duration, "10m",
             "Time for any one launch of a benchmark");
  verb.add_flag("--instructions", request.overrides.count_instructions,
                "Also count instructions, by hardware counters or Valgrind");
}

void add_building_flags(CLI::App& verb, app::MeasuringRequest& request) {
  add(verb, "--cache-dir", request.cache_folder, "DIR",
      "Keep builds here (default: ~/.cache/perfgate)")
      ->envname("PERFGATE_CACHE_DIR");
  add_parsed(verb, "--cache-size", request.cache_bytes, parse_bytes, "10GiB",
             "Remove the oldest builds beyond this")
      ->envname("PERFGATE_CACHE_SIZE");
  add(verb, "--pass-env", request.pass_env, "NAME",
      "Let builds and benchmarks see this secret, and mask it; may be repeated");
}

void add_measuring_flags(CLI::App& verb, app::MeasuringRequest& request) {
  add(verb, "--build", request.build, "COMMAND", "Build with this, in place of the config's");
  add(verb, "--run", request.run, "COMMAND",
      "Time this, in place of the config's benchmarks; may be repeated");
  add_timing_flags(verb, request);
  add_building_flags(verb, request);
  verb.add_flag("--measure-all", request.measure_all,
                "Also measure benchmarks that the change cannot have affected");
  verb.add_flag("--resume", request.resume,
                "Take over the Slurm jobs and results of a gate that was killed");
}

CLI::Option* add_storing_flags(CLI::App& verb, app::StoringRequest& request) {
  CLI::Option* const file =
      add(verb, "--history", request.history, "FILE", "Store the run in this SQLite file");
  add_parsed(verb, "--type", request.run_type, named<RunType>, "rolling",
             "rolling for the main line, which makes the trends; private for a change under review")
      ->needs(file);
  add(verb, "--pool", request.pool, "NAME", "A name for this kind of machine")->needs(file);
  add(verb, "--branch", request.branch, "NAME", "The branch, where git or CI does not tell it")
      ->needs(file);
  const auto add_label = [&request](const std::string& label) {
    const std::size_t sign = label.find('=');
    if (sign == 0 || sign == std::string::npos)
      throw Error("--label cannot be " + quote(label), "write it as in '--label compiler=gcc'");
    request.labels[label.substr(0, sign)] = label.substr(sign + 1);
  };
  add_repeated(verb, "--label", add_label, "KEY=VALUE", "Keep this with the run")->needs(file);
  return file;
}

void add_output_flag(CLI::App& verb, std::string_view name, std::string_view what) {
  // Read from the parser afterwards, as they count even if it fails.
  verb.add_option(fmt::format("--{}", name))
      ->description(fmt::format("Write {}; - is stdout", what))
      ->type_name("FILE")
      ->check(not_empty);
}

void add_report_flags(CLI::App& verb, Options& options, Shown shown) {
  for (const report::Format& format : report::formats()) {
    if (shown == Shown::history ? format.render_history == nullptr
                                : shown == Shown::explanation && format.needs_verdicts)
      continue;
    add_output_flag(verb, format.name, format.help);
  }
  if (shown == Shown::history) return;
  add_parsed(verb, "--markdown-limit", options.markdown_bytes, parse_markdown_limit, "64KiB",
             "Cut the Markdown to this size, failures first; at least 4KiB");
}

}  // namespace perfgate::cli
