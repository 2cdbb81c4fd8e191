#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <thread>

#include "execute/executor.hpp"
#include "execute/slurm/job.hpp"
#include "git/export/metadata.hpp"
#include "os/process/spawn.hpp"
#include "os/signals.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::execute {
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

// Measures benchmarks on Slurm, each in a job of its own, a few at a time.
class Dispatcher final : public Executor {
 public:
  Dispatcher(Assignment assignment, const SlurmAccess& access)
      : assignment_(std::move(assignment)),
        resume_(access.resume),
        cluster_{Client(access.environment, assignment_.plan.slurm), assignment_.plan.slurm,
                 access.cache_folder / "jobs", git::hash_text(os::this_program()),
                 assignment_.progress} {
    fs::create_directories(cluster_.jobs_folder);
    remove_old_jobs(cluster_.jobs_folder);
  }

  void start(const workspace::Workspaces& workspaces) override {
    own_.has_base = assignment_.has_base;
    for (const config::Benchmark* const benchmark : assignment_.benchmarks) {
      const workspace::Workspace& workspace = workspaces.at(benchmark->lineage.variant);
      if (const auto& fault = workspace.tree(Side::head).fault) {
        own_.benchmarks.emplace_back(workload::heading_of(*benchmark)).fault = fault;
        continue;
      }
      for (const Side side : workspace.sides()) {
        if (!workspace.tree(side).fault) add_once(trees_, workspace.tree(side).site.tree);
      }
      jobs_.emplace_back(*benchmark,
                         Order{assignment_.plan.text, assignment_.plan.file, benchmark->name,
                               assignment_.overrides, assignment_.policy.layers,
                               assignment_.part({benchmark}).options, workspace},
                         cluster_);
    }
  }

  // However it ends, it leaves no job in Slurm.
  Measurements run() override {
    if (jobs_.empty()) return own_;
    const std::int64_t start = workspace::file_system_time(cluster_.jobs_folder);
    try {
      pick_up();
      wait_for_all();
      if (overlapped_)
        warn_of_shared_files({start, workspace::file_system_time(cluster_.jobs_folder)});
    } catch (const Interrupted& interrupt) {
      cancel_all();
      own_.interruption = interrupt.problem();
    } catch (const std::exception&) {
      cancel_all();
      throw;
    }
    std::vector parts{own_};
    for (const Job& job : jobs_) {
      if (const auto& outcome = job.outcome()) parts.push_back(*outcome);
    }
    return merge(std::move(parts));
  }

  workload::Recording profile(const Measured& /*measured*/) override {
    return {.notes = {"--explain does not profile on Slurm. Have the program write a TinyProfiler "
                      "or TAU profile, and gate that."}};
  }

 private:
  void pick_up() {
    const std::vector<Status> statuses = cluster_.client.statuses();
    bool found = false;
    for (Job& job : jobs_) found = job.pick_up(statuses, resume_) || found;
    if (resume_ && !found)
      own_.remarks.notices = {
          "--resume found no job for these commits, this config and these flags, so all were run."};
  }

  [[nodiscard]] std::vector<Status> jobs_in_slurm() const {
    std::vector<Status> all;
    for (const Job& job : jobs_) {
      if (job.is_in_slurm()) all.push_back(job.handle());
    }
    return all;
  }

  void wait_for_all() {
    for (Stopwatch since_poll;;) {
      std::size_t in_slurm = jobs_in_slurm().size();
      std::size_t ended = 0;
      double interval = polling_interval(std::numeric_limits<double>::max());
      for (Job& job : jobs_) {
        if (job.is_waiting() && in_slurm < cluster_.settings.max_jobs) {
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

  void poll() {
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

  void cancel_all() const {
    const std::vector<Status> jobs = jobs_in_slurm();
    if (jobs.empty()) return;
    const std::vector<std::string> ids = transformed(jobs, &Status::id);
    try {
      cluster_.client.cancel(jobs);
      cluster_.progress.step("cancelled in Slurm: " + join(ids, ", "));
    } catch (const Error& error) {
      cluster_.progress.step(fmt::format("the jobs could not be cancelled ({}); run: scancel {}",
                                         error.what(), join(ids, " ")));
    }
  }

  // One job could have read what another wrote, such as an input for another number of nodes.
  void warn_of_shared_files(workspace::Period period) {
    ++period.start;  // The build may have ended in the same tick of the clock.
    for (const std::string& tree : trees_) {
      for (const auto& item :
           fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied)) {
        const fs::path path = item.path().lexically_relative(tree);
        if (item.is_symlink() || !item.is_regular_file() || git::is_metadata(path) ||
            path.extension() == ".pyc" || !period.saw_change_to(item.path()))
          continue;
        own_.remarks.warn(
            {WarningKind::shared_tree, fmt::format("A job wrote {} in a tree that other jobs were "
                                                   "using. Write to $TMPDIR, which is the "
                                                   "job's own, or set max_jobs = 1 under [slurm].",
                                                   quote(path))});
        return;
      }
    }
  }

  Assignment assignment_;
  bool resume_;
  Cluster cluster_;
  std::deque<Job> jobs_;
  Measurements own_;  // What comes from no job.
  std::vector<std::string> trees_;
  bool overlapped_ = false;
  Stopwatch since_an_answer_;
};

}  // namespace

std::unique_ptr<Executor> slurm_executor(Assignment assignment, const SlurmAccess& access) {
  return std::make_unique<Dispatcher>(std::move(assignment), access);
}

}  // namespace perfgate::execute
