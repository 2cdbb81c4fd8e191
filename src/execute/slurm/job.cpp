#include "execute/slurm/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "execute/slurm/script.hpp"
#include "git/snapshot.hpp"
#include "model/json/measurements.hpp"
#include "os/process/spawn.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"
#include "util/units.hpp"
#include "workload/kind.hpp"

namespace perfgate::execute {
namespace {

// A network file system may be this late in showing a new file.
constexpr double seconds_for_files = 60;

// Unlike a look-up by name, listing a folder makes NFS ask the server.
bool folder_has(const fs::path& folder, const char* name) {
  std::error_code missing;
  return std::any_of(fs::directory_iterator(folder, missing), fs::directory_iterator(),
                     [&](const auto& item) { return item.path().filename() == name; });
}

// Losing the job makes a run of head fail too, and then Slurm has the better reason.
bool stands_by_itself(const std::optional<Measurements>& result) {
  if (!result) return false;
  const std::optional<Fault>& fault = result->benchmarks.at(0).fault;
  return !fault || fault->side == Side::base;
}

// Slurm writes the log itself, with all that the set-up lines print.
void mask_log(const fs::path& file) {
  std::ifstream log(file);
  if (!log) return;
  const fs::path draft = file.string() + ".part";
  std::ofstream shown(draft);
  OutputMask mask;
  for (std::array<char, 1 << 16> chunk{}; log.read(chunk.data(), chunk.size()).gcount() > 0;)
    shown << mask.add({chunk.data(), static_cast<std::size_t>(log.gcount())});
  if (!(shown << mask.finish() << std::flush))
    throw Error("cannot write " + quote(draft), "free some space in the cache's file system");
  if (!same_bytes(draft, file)) fs::rename(draft, file);
  fs::remove(draft);
}

// What does not change what is measured.
Order without_accidents(Order order) {
  order.options.seed = 0;
  order.workspace.unwatched_builds.clear();
  for (policy::Layer& layer : order.layers) layer.where.clear();
  return order;
}

}  // namespace

double polling_interval(double quiet_seconds) {
  return std::clamp(quiet_seconds / 15, 0.5, 30.0);
}

Job::Job(const config::Benchmark& benchmark, Order order, const Cluster& cluster)
    : benchmark_(benchmark),
      order_(std::move(order)),
      cluster_(cluster),
      name_(fmt::format("perfgate-{:.16}",
                        git::hash_text(cluster.program_hash + to_json(without_accidents(order_))))),
      folder_(cluster.jobs_folder / name_) {}

void Job::say(const std::string& text) const {
  cluster_.progress.step(fmt::format("{}: {}", benchmark_.name, text));
}

std::optional<Measurements> Job::result() const {
  if (!folder_has(folder_, file::result)) return std::nullopt;
  return measurements_from_json(read_file(folder_ / file::result), folder_ / file::result);
}

bool Job::pick_up(const std::vector<Status>& statuses, bool resume) {
  if (auto earlier = resume ? result() : std::nullopt; stands_by_itself(earlier)) {
    earlier->remarks.notices.push_back(
        fmt::format("{} was measured earlier, in job {}.", quote(benchmark_.name),
                    earlier->benchmarks.at(0).job.value_or(BatchJob()).id));
    finish(std::move(*earlier));
    return true;
  }
  const auto live = std::ranges::find_if(statuses, [&](const Status& status) {
    return status.name == name_ && !status.has_ended() &&
           !(status.is_elsewhere() && folder_has(folder_, file::ended));
  });
  if (live == statuses.end()) return false;
  id_ = live->id;
  is_superseded_ = !resume || live->state == "COMPLETING";
  if (is_superseded_) cluster_.client.cancel({handle()});
  say(fmt::format("{} job {}, which an earlier gate left",
                  is_superseded_ ? "cancelled" : "took over", id_));
  return !is_superseded_;
}

void Job::submit() {
  remove_tree(folder_);
  publish_file(folder_ / file::order, to_json(order_));
  publish_file(folder_ / file::script, batch_script(benchmark_, cluster_.settings));
  os::save_this_program(folder_ / file::program);
  os::save_launcher(folder_ / file::launcher);
  try {
    id_ = cluster_.client.submit(folder_, name_);
  } catch (const Error& error) {
    return fail(
        FaultKind::run_failed, fmt::format("was rejected: {}", error.what()),
        "check [slurm], and the benchmark's nodes, ranks_per_node and threads, against sinfo");
  }
  saw_the_end_ = false;
  since_submission_ = since_news_ = {};
  say("submitted job " + id_);
}

void Job::look_in_folder() {
  if (saw_the_end_ || !folder_has(folder_, file::ended)) return;
  saw_the_end_ = true;
  since_news_ = {};
}

void Job::update(const std::vector<Status>& statuses) {
  const auto listed = std::ranges::find_if(
      statuses, [&](const Status& status) { return status.id == id_ && status.name == name_; });
  const bool is_gone = listed == statuses.end();
  const Status status =
      is_gone ? cluster_.client.past_status(id_).value_or(Status{.state = "forgotten"}) : *listed;
  if (is_superseded_) {
    is_superseded_ = !is_gone && !status.has_ended() && !(status.is_elsewhere() && saw_the_end_);
    if (!is_superseded_) id_.clear();
    return;
  }
  if (status.state != last_status_.state || status.reason != last_status_.reason) {
    if (status.state != last_status_.state || status.can_never_start()) since_news_ = {};
    if (status.state == "PENDING" && !status.reason.empty())
      say(fmt::format("job {} is waiting ({})", id_, status.reason));
    if (status.state == "RUNNING") say(fmt::format("job {} is running", id_));
    last_status_ = status;
  }
  if (is_gone || status.has_ended() || status.state == "COMPLETING" ||
      (status.is_elsewhere() && saw_the_end_)) {
    conclude(status);
  } else if (status.state == "PENDING") {
    watch_the_queue(status);
  }
}

void Job::watch_the_queue(const Status& status) {
  if (status.can_never_start() && quiet_seconds() >= status.seconds_to_trust()) {
    cluster_.client.cancel({handle()});
    fail(FaultKind::run_failed,
         fmt::format("can never start ({}), and was cancelled", status.reason),
         "ask for no more time, nodes or CPUs than the partition, account and QOS allow; "
         "'scontrol show partition' has the limits");
  } else if (since_submission_.seconds() > cluster_.settings.queue_timeout) {
    cluster_.client.cancel({handle()});
    fail(FaultKind::timeout,
         fmt::format("was still waiting after {} ({}), and was cancelled",
                     format_duration(cluster_.settings.queue_timeout), status.reason),
         "check the partition with sinfo, or raise 'queue_timeout' under [slurm]");
  }
}

// The result is written last and in one piece, so it is whole whatever became of the job then.
void Job::conclude(const Status& status) {
  const bool completed = status.state == "COMPLETED" || status.is_elsewhere();
  if (auto measured = result(); stands_by_itself(measured) || (measured && completed)) {
    say(fmt::format("job {} has finished", id_));
    return finish(std::move(*measured));
  }
  if (status.state == "COMPLETING" ||
      (completed && !saw_the_end_ && quiet_seconds() < seconds_for_files))
    return;
  check_the_nodes_saw_the_folder(status);

  const std::string ending =
      fmt::format("ended with no result: {}{}{}", status.state,
                  status.reason.empty() ? "" : " (" + status.reason + ")", log_ending());
  if (status.state == "TIMEOUT")
    return fail(FaultKind::timeout, ending, "raise 'time' under [slurm]");
  fail(
      FaultKind::run_failed, ending,
      status.state == "FAILED" || completed
          ? "check the set-up lines under [slurm], and that perfgate's libraries are on the nodes; "
            "the log is " +
                shell_quote((folder_ / file::log).string())
          : "run the gate again with --resume, which keeps the results of the other jobs");
}

// Slurm fails a job whose log it cannot open. The script checks the other nodes.
void Job::check_the_nodes_saw_the_folder(const Status& status) const {
  const std::string log = log_ending();
  if (status.state != "FAILED" ||
      (folder_has(folder_, file::log) && !contains(log, blind_node_message)))
    return;
  throw Error(fmt::format("the nodes of Slurm job {} cannot see the cache folder {}{}", id_,
                          quote(cluster_.jobs_folder.parent_path()), log),
              "give --cache-dir a folder on a file system that the nodes share with this machine");
}

std::string Job::log_ending() const {
  constexpr std::streamoff most_bytes = 8192;
  std::ifstream log(folder_ / file::log, std::ios::ate);
  log.seekg(std::max<std::streamoff>(log.tellg() - most_bytes, 0));
  return os::Finished{.tail = {std::istreambuf_iterator<char>(log), {}}}.last_lines(10);
}

// Blamed on head, so that neither --accept nor on_base_error can pass it.
void Job::fail(FaultKind kind, const std::string& what, const std::string& fix) {
  say("its job failed");
  Measured failed = workload::heading_of(benchmark_);
  failed.fault = {
      kind, Side::head,
      Problem::of(fmt::format("{} of {} {}", id_.empty() ? "the Slurm job" : "Slurm job " + id_,
                              quote(benchmark_.name), what),
                  fix)};
  finish({.benchmarks = {std::move(failed)}});
}

void Job::finish(Measurements result) {
  outcome_ = std::move(result);
  std::error_code in_use;  // NFS keeps a file that a node still has open.
  for (const char* const large : {file::program, file::launcher, "base", "head"})
    fs::remove_all(folder_ / large, in_use);
  mask_log(folder_ / file::log);
}

}  // namespace perfgate::execute
