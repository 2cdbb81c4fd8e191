#include "workload/program/ranks.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "os/launcher/protocol.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::workload {
namespace {

using os::protocol::rank_marker;

// Each rank keeps the timeout itself: a killed srun would leave its ranks running.
constexpr double seconds_for_srun = 120;

os::FileUse files_named_by(const os::Launch& launch) {
  static const RE2 name(R"(([^\s'"=:;,()&|<>`]+))");
  std::vector<std::string> words = launch.arguments;
  for (const std::string& argument : launch.arguments) {
    re2::StringPiece rest(argument);
    for (std::string word; RE2::FindAndConsume(&rest, name, &word);) words.push_back(word);
  }
  os::FileUse use;
  const auto add = [&](const fs::path& path) {
    std::error_code missing;
    if (!fs::is_regular_file(path, missing)) return;
    use.files.emplace(fs::canonical(path),
                      access(path.c_str(), X_OK) == 0 ? os::Use::executed : os::Use::read);
  };
  std::vector folders{launch.directory};  // And any that the command may change to.
  os::Launch search{.directory = launch.directory, .environment = launch.environment};
  for (const std::string& word : words) {
    for (const fs::path& folder : folders) add(folder / word);
    search.arguments = {word};
    add(launch.directory / os::find_program(search).value_or(""));
    std::error_code missing;
    if (fs::is_directory(launch.directory / word, missing))
      folders.push_back(launch.directory / word);
  }
  return use;
}

bool uses_mpi(const os::FileUse& use) {
  return std::ranges::any_of(use.files, [](const auto& file) {
    if (file.second != os::Use::executed) return false;
    // A program's libraries are named near its start.
    std::string start(4 * mebibyte, '\0');
    std::ifstream(file.first).read(start.data(), static_cast<std::streamsize>(start.size()));
    return start.find("libmpi") != std::string::npos;
  });
}

}  // namespace

Ranks::Ranks(const config::Benchmark& benchmark, const std::vector<std::string>& rank_launcher,
             os::Launch& launch)
    : name_(benchmark.name),
      ranks_(benchmark.allocation.value_or(config::Allocation()).ranks()),
      are_ours_(!rank_launcher.empty()),
      timeout_(launch.timeout),
      named_(files_named_by(launch)) {
  if (!are_ours_) return;
  std::vector<std::string> start = rank_launcher;
  start.insert(start.end(), {rank_marker, fmt::format("{:.0f}", launch.timeout * 1e6)});
  launch.arguments.insert(launch.arguments.begin(), start.begin(), start.end());
  launch.timeout += seconds_for_srun;
}

std::string Ranks::filter(std::string_view chunk) {
  if (!are_ours_) return std::string(chunk);
  pending_ += chunk;
  std::istringstream lines(pending_.substr(0, pending_.rfind('\n') + 1));
  pending_.erase(0, pending_.rfind('\n') + 1);
  std::string rest;
  for (std::string line; std::getline(lines, line);) {
    const auto at = line.find(rank_marker);
    std::string marker;
    os::Usage rank;
    bool timed_out = false;
    if (at == std::string::npos ||
        !(std::istringstream(line.substr(at)) >> marker >> rank.wall_seconds >> rank.cpu_seconds >>
          rank.peak_bytes >> timed_out >> had_pmi_)) {
      rest += line + "\n";
      continue;
    }
    ++count_;
    timed_out_ = timed_out_ || timed_out;
    usage_.wall_seconds = std::max(usage_.wall_seconds, rank.wall_seconds);
    usage_.cpu_seconds += rank.cpu_seconds;
    usage_.peak_bytes = std::max(usage_.peak_bytes, rank.peak_bytes * 1024);
  }
  if (pending_.size() > mebibyte) {
    rest += pending_;
    pending_.clear();
  }
  return rest;
}

std::optional<Fault> Ranks::settle(os::Finished& finished) const {
  if (!are_ours_) return std::nullopt;
  auto lines = split(finished.tail, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return line.empty() || line.find(rank_marker) != std::string::npos;
  });
  finished.tail = join(lines, "\n");
  finished.usage = usage_;
  finished.left_processes = false;
  if (timed_out_) {
    finished.timed_out = true;
    finished.failure = "timed out after " + format_duration(timeout_);
  } else if (!finished.failure && count_ != ranks_) {
    finished.failure = fmt::format("ran on {}, and not on {}", count_of(count_, "rank"), ranks_);
  }

  if (count_ > 1 && !had_pmi_ && uses_mpi(named_)) {
    return Fault{
        FaultKind::unmeasurable,
        Side::head,
        {quote(name_) + " uses MPI, but srun offered it no PMI, so each rank would run alone",
         "under [slurm], set srun_args = [\"--mpi=pmi2\"], or another kind from "
         "'srun --mpi=list'; or call mpirun in the command"}};
  }
  // A rank that fails by itself still reports.
  if (!finished.failure || count_ > 0) return std::nullopt;
  return Fault{
      FaultKind::run_failed,
      Side::head,
      {fmt::format("Slurm did not run {} to its end: srun {}", quote(name_), *finished.failure),
       "check 'srun_args' under [slurm]; if the step was cancelled, run the gate again",
       finished.last_lines(10)}};
}

std::optional<std::string> Ranks::warn_of_figures(const std::vector<Reading>& readings) const {
  for (const Reading& reading : readings) {
    if (ranks_ == 1 || reading.values.size() % ranks_ != 0) continue;
    return fmt::format(
        "{} prints {} for {} on {}. Their median is judged, which hides one slow rank: "
        "have one rank print the worst.",
        quote(name_), count_of(reading.values.size(), "figure"), quote(reading.metric.name),
        count_of(ranks_, "rank"));
  }
  return std::nullopt;
}

}  // namespace perfgate::workload
