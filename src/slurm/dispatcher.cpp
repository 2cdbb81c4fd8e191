#include "slurm/dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <thread>

#include "git/export/metadata.hpp"
#include "os/process/spawn.hpp"
#include "os/signals.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::slurm {
namespace {

// Jobs run on while the controller restarts.
constexpr double longest_silence = 10 * 60;

void remove_old_jobs(const fs::path& jobs_folder) {
  const auto oldest_kept = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code gone;
  for (const fs::path& folder : visible_items(jobs_folder)) {
    if (folder.filename().string().starts_with("perfgate-") &&
        fs::last_write_time(folder, gone) < oldest_kept)
      fs::remove_all(folder, gone);
  }
}

}  // namespace

Dispatcher::Dispatcher(const config::Plan& plan, const Environment& environment,
                       const fs::path& cache_folder, Progress& progress)
    : plan_(plan),
      cluster_{Client(environment, plan.slurm), plan.slurm, cache_folder / "jobs",
               git::hash_text(os::this_program()), progress} {
  fs::create_directories(cluster_.jobs_folder);
  remove_old_jobs(cluster_.jobs_folder);
}

void Dispatcher::add(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
                     const policy::Policy& policy, const measure::Options& options) {
  if (const auto& fault = workspace.tree(Side::head).fault) {
    unbuilt_.push_back({.benchmark = &benchmark, .fault = fault});
    return;
  }
  for (const Side side : both_sides) {
    if (!workspace.tree(side).fault) add_once(trees_, workspace.tree(side).site.tree);
  }
  jobs_.emplace_back(
      benchmark,
      Order{plan_.text, plan_.file, benchmark.name, benchmark.timeout, policy, options, workspace},
      cluster_);
}

void Dispatcher::run(bool resume) {
  if (jobs_.empty()) return;
  const std::int64_t start = workspace::file_system_time(cluster_.jobs_folder);
  try {
    pick_up(resume);
    wait_for_all();
  } catch (const std::exception&) {
    cancel_all();
    throw;
  }
  if (overlapped_) warn_of_shared_files({start, workspace::file_system_time(cluster_.jobs_folder)});
}

void Dispatcher::pick_up(bool resume) {
  const std::vector<Status> statuses = cluster_.client.statuses();
  bool found = false;
  for (Job& job : jobs_) found = job.pick_up(statuses, resume) || found;
  if (resume && !found)
    notice_ =
        "--resume found no job for these commits, this config and these flags, so all were run.";
}

std::vector<std::string> Dispatcher::ids_in_slurm() const {
  std::vector<std::string> ids;
  for (const Job& job : jobs_) {
    if (job.is_in_slurm()) ids.push_back(job.id());
  }
  return ids;
}

void Dispatcher::wait_for_all() {
  for (Stopwatch since_poll;;) {
    std::size_t in_slurm = ids_in_slurm().size();
    std::size_t ended = 0;
    double interval = polling_interval(std::numeric_limits<double>::max());
    for (Job& job : jobs_) {
      if (job.is_waiting() && in_slurm < plan_.slurm.max_jobs) {
        os::throw_if_interrupted();
        job.submit();
        in_slurm += job.is_in_slurm() ? 1U : 0U;
      }
      ended += job.outcome() ? 1U : 0U;
      if (!job.is_in_slurm()) continue;
      job.look_in_folder();
      interval = std::min(interval, polling_interval(job.quiet_seconds()));
    }
    if (ended == jobs_.size()) return;
    overlapped_ = overlapped_ || in_slurm > 1;
    cluster_.progress.status(
        fmt::format("{} of {} done, {} in Slurm", ended, count_of(jobs_.size(), "job"), in_slurm),
        std::nullopt);
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    os::throw_if_interrupted();
    if (since_poll.seconds() < interval) continue;
    poll();
    since_poll = {};
  }
}

void Dispatcher::poll() {
  std::vector<Status> statuses;
  try {
    statuses = cluster_.client.statuses();
  } catch (const Error& error) {
    if (since_an_answer_.seconds() > longest_silence) throw;
    return cluster_.progress.step(
        fmt::format("Slurm does not answer, and will be asked again: {}", error.what()));
  }
  since_an_answer_ = {};
  for (Job& job : jobs_) {
    if (job.is_in_slurm()) job.update(statuses);
  }
}

void Dispatcher::cancel_all() const {
  const std::vector<std::string> ids = ids_in_slurm();
  if (ids.empty()) return;
  try {
    cluster_.client.cancel(ids);
    cluster_.progress.step("cancelled in Slurm: " + join(ids, ", "));
  } catch (const Error& error) {
    cluster_.progress.step(fmt::format("the jobs could not be cancelled ({}); run: scancel {}",
                                       error.what(), join(ids, " ")));
  }
}

// One job could have read what another wrote, such as an input for another number of nodes.
void Dispatcher::warn_of_shared_files(workspace::Period period) {
  ++period.start;  // The build may have ended in the same tick of the clock.
  for (const std::string& tree : trees_) {
    for (const auto& item :
         fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied)) {
      const fs::path path = item.path().lexically_relative(tree);
      if (item.is_symlink() || !item.is_regular_file() || git::is_metadata(path) ||
          path.extension() == ".pyc" || !period.saw_change_to(item.path()))
        continue;
      warning_ = fmt::format(
          "A job wrote {} in a tree that other jobs were using. Write to $TMPDIR, which is the "
          "job's own, or set max_jobs = 1 under [slurm].",
          quote(path.string()));
      return;
    }
  }
}

std::vector<measure::Measured> Dispatcher::results() const {
  std::vector<measure::Measured> all = unbuilt_;
  for (const Job& job : jobs_) {
    if (const auto& outcome = job.outcome()) all.push_back(*outcome);
  }
  if (!all.empty() && !notice_.empty()) all.front().notices.push_back(notice_);
  if (!all.empty() && !warning_.empty()) all.front().warnings.push_back(warning_);
  return all;
}

}  // namespace perfgate::slurm
