#include "config/read_slurm.hpp"

#include <re2/re2.h>

#include <cmath>

namespace perfgate::config {
namespace {

// These go on #SBATCH lines, where a line break would start a command.
std::string one_line(const Value& value) {
  std::string text = value.text();
  value.expect(text == printable_line(text), "on one line", R"("...")");
  return text;
}

// A duration, or any of the forms that sbatch --time takes. Slurm rounds up to minutes.
std::size_t read_minutes(const Value& value) {
  constexpr std::size_t a_year = 365UL * 24 * 60;
  if (value.node().is_integer()) return value.count(1, a_year);
  static const RE2 slurm_time(R"((?:(\d{1,3})-)?(\d{1,6})(?::(\d\d?))?(?::(\d\d?))?)");
  std::string days;
  std::array<std::string, 3> fields;
  double seconds = parse_duration(value.text()).value_or(0);
  if (RE2::FullMatch(value.text(), slurm_time, &days, &fields[0], &fields[1], &fields[2])) {
    seconds = parse_number(days).value_or(0) * 24 * 3600;
    double unit = days.empty() && fields[2].empty() ? 60 : 3600;
    for (const std::string& field : fields) {
      seconds += parse_number(field).value_or(0) * unit;
      unit /= 60;
    }
  }
  value.expect(seconds > 0, "a time above 0", R"("30m" or "00:30:00")");
  return static_cast<std::size_t>(std::ceil(seconds / 60));
}

std::vector<std::string> read_arguments(const Value& value) {
  static const RE2 ours(
      "(--(nodes|ntasks|ntasks-per-node|cpus-per-task|job-name|output|error|chdir|wait|wrap|array|"
      "clusters|requeue|test-only)(=.*)?)|-[NncJoeDWaM].*");
  std::vector<std::string> arguments;
  for (const Value& item : value.items()) {
    const std::string& argument = arguments.emplace_back(one_line(item));
    if (RE2::FullMatch(argument, ours)) {
      item.fail("perfgate cannot run its jobs with " + quote(argument),
                "remove it; a benchmark's 'nodes', 'ranks_per_node' and 'threads' set the size");
    }
    const bool is_two = argument.starts_with('-') && argument.find(' ') < argument.find('=');
    item.expect(!is_two && arguments.front().starts_with('-'), "a list with one argument an item",
                R"(["--exclusive", "--mem=4G"])");
  }
  return arguments;
}

}  // namespace

SlurmSettings read_slurm(const Value& value) {
  const Table table = value.table({"partition", "account", "qos", "constraint", "time", "setup",
                                   "sbatch_args", "srun_args", "max_jobs", "queue_timeout"});
  SlurmSettings slurm;
  if (const auto key = table.find("partition")) slurm.partition = one_line(*key);
  if (const auto key = table.find("account")) slurm.account = one_line(*key);
  if (const auto key = table.find("qos")) slurm.qos = one_line(*key);
  if (const auto key = table.find("constraint")) slurm.constraint = one_line(*key);
  if (const auto key = table.find("time")) slurm.minutes = read_minutes(*key);
  if (const auto key = table.find("setup")) slurm.setup = key->texts();
  if (const auto key = table.find("sbatch_args")) slurm.sbatch_args = read_arguments(*key);
  if (const auto key = table.find("srun_args")) slurm.srun_args = read_arguments(*key);
  if (const auto key = table.find("max_jobs")) slurm.max_jobs = key->count(1, 1000);
  if (const auto key = table.find("queue_timeout")) slurm.queue_timeout = key->duration();
  return slurm;
}

}  // namespace perfgate::config
