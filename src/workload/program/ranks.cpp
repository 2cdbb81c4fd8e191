#include "workload/program/ranks.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "os/launcher/protocol.hpp"
#include "util/regex.hpp"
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
    for (const std::string& word : captures(argument, name)) words.push_back(word);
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

// From the names of the libraries that MPI loads. Open MPI 5 dropped its own run-time layer, and
// with it all but PMIx. MPICH has PMI built in, and PMIx only as a library.
Pmi pmi_of(const std::string& libraries) {
  const auto loads = [&](const char* name) { return libraries.find(name) != std::string::npos; };
  if (loads("libopen-pal") && !loads("libopen-rte")) return Pmi::pmix;
  return loads("libmpich.so") && !loads("libpmi") ? Pmi::pmi2 : Pmi::any;
}

std::optional<Pmi> pmi_needed_by(const fs::path& file, const os::Launch& launch) {
  const auto output_of = [&](std::vector<std::string> arguments) {
    std::string text;
    os::run({.arguments = std::move(arguments),
             .directory = launch.directory,
             .environment = launch.environment,
             .on_output = [&](os::Stream /*stream*/, std::string_view chunk) { text += chunk; }});
    return text;
  };
  std::string start(4 * mebibyte, '\0');
  std::ifstream(file).read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start.starts_with("\177ELF")) {
    const std::string libraries = output_of({"ldd", file});
    const bool uses_mpi =
        libraries.find("libmpi") != std::string::npos || start.find("libmpi") != std::string::npos;
    return uses_mpi ? std::optional(pmi_of(libraries)) : std::nullopt;
  }
  // A script's library is not known before it runs, so the MPI on PATH stands in for it.
  static const ByteRegex script(R"(\b(import mpi4py|from mpi4py|using MPI)\b)");
  if (!RE2::PartialMatch(start, script)) return std::nullopt;
  static const RE2 open_mpi_5(R"(Open MPI:? v?([5-9]|\d\d)\.)");
  return RE2::PartialMatch(output_of({"ompi_info", "--version"}), open_mpi_5) ? Pmi::pmix
                                                                              : Pmi::any;
}

std::optional<Pmi> pmi_needed_by(const os::FileUse& named, const os::Launch& launch) {
  static std::map<fs::path, std::optional<Pmi>> known;  // A job launches the same files many times.
  std::optional<Pmi> needed;
  for (const auto& [file, use] : named.files) {
    if (!known.contains(file)) known[file] = pmi_needed_by(file, launch);
    needed = std::max(needed, known[file]);
  }
  return needed;
}

// Asks srun for the kind that the program needs. The batch script lists those that there are,
// unless the user has chosen one; --mpi in srun_args beats the variable.
void ask_for(Pmi needed, Environment& environment) {
  const auto offered = environment.find("PERFGATE_MPI_TYPES");
  if (needed == Pmi::any || offered == environment.end()) return;
  const std::string type = needed == Pmi::pmix ? "pmix" : "pmi2";
  if (offered->second.find(type) != std::string::npos) environment["SLURM_MPI_TYPE"] = type;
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
  if (ranks_ > 1) needs_ = pmi_needed_by(named_, launch);
  if (needs_) ask_for(*needs_, launch.environment);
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
          rank.peak_bytes >> timed_out >> had_pmi_ >> had_pmi2_ >> had_pmix_)) {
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

  // srun lists its PMIx plugin even where that cannot be loaded.
  const bool lacks_pmix = count_ > 0 ? !had_pmix_ : finished.tail.find("pmix") != std::string::npos;
  if (needs_ == Pmi::pmix && lacks_pmix) {
    return Fault{FaultKind::unmeasurable,
                 Side::head,
                 {quote(name_) + " uses Open MPI 5 or later, which needs PMIx, but srun offered it "
                                 "none, so each rank would run alone",
                  "if 'srun --mpi=list' has pmix, set srun_args = [\"--mpi=pmix\"] under [slurm]; "
                  "otherwise call mpirun in the command",
                  count_ > 0 ? "" : finished.last_lines(10)}};
  }
  const bool has_only_pmix = had_pmix_ && !had_pmi2_;
  if (count_ > 1 && needs_ && (!had_pmi_ || (needs_ == Pmi::pmi2 && has_only_pmix))) {
    return Fault{
        FaultKind::unmeasurable,
        Side::head,
        {quote(name_) +
             " uses MPI, but srun offered it no PMI that it speaks, so each rank would run alone",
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
