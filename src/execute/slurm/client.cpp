#include "execute/slurm/client.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "execute/slurm/order.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::execute {

bool Status::has_ended() const {
  static const RE2 ended(
      "BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|"
      "SPECIAL_EXIT|TIMEOUT");
  return RE2::FullMatch(state, ended);
}

bool Status::can_never_start() const {
  static const RE2 lasting(
      "Partition(Config|TimeLimit|NodeLimit|Inactive)|BadConstraints|Invalid(Account|QOS)|"
      "(Account|QOS)NotAllowed|DependencyNeverSatisfied|MaxMemPerLimit|ReservationDeleted|"
      "(Assoc|QOS)Max.*Per(Job|Node).*|QOSMin.*");
  return state == "PENDING" && RE2::FullMatch(reason, lasting);
}

double Status::seconds_to_trust() const {
  // With no accounting, Slurm 23.11 says InvalidAccount until its next pass, 30 s later.
  if (reason == "InvalidAccount") return 90;
  return 1;  // The first reason may be for one of several partitions.
}

// Variables win over a script's #SBATCH lines, and can narrow what squeue and scancel see. If the
// gate is itself in a job, that job's would reach the new ones.
Client::Client(Environment environment, const config::SlurmSettings& settings)
    : environment_(std::move(environment)) {
  static const RE2 unwanted("(SQUEUE|SCANCEL|SACCT)_.*|SBATCH_(WAIT|ERROR|ARRAY_INX|REQUEUE)");
  static const RE2 of_a_job("(SLURM|SRUN|PMIX?)_.*");
  static const RE2 of_the_cluster("SLURM_(CONF.*|CLUSTERS|JWT|MPI_TYPE)");
  const bool in_a_job = environment_.contains("SLURM_JOB_ID");
  std::erase_if(environment_, [&](const auto& variable) {
    const std::string& name = variable.first;
    return RE2::FullMatch(name, unwanted) ||
           (in_a_job && RE2::FullMatch(name, of_a_job) && !RE2::FullMatch(name, of_the_cluster));
  });
  // sbatch reads both, the second over the first. The other commands read only the second.
  if (const auto clusters = environment_.extract("SBATCH_CLUSTERS"))
    environment_.emplace("SLURM_CLUSTERS", clusters.mapped());
  for (const auto& [option, value] : settings.placement)
    environment_.erase("SBATCH_" + boost::to_upper_copy(option));
  if (settings.minutes > 0) environment_.erase("SBATCH_TIMELIMIT");

  for (const char* const name : {"sbatch", "squeue", "scancel"}) {
    if (os::find_program({.arguments = {name}, .environment = environment_})) continue;
    throw Error(fmt::format(R"(a benchmark has runner = "slurm", and {} is not on PATH)", name),
                "run the gate on a login node of the cluster, or install Slurm's client "
                "(slurm-client on Debian); --dry-run prints the batch scripts without it");
  }
}

std::string Client::call(std::vector<std::string> arguments, bool despite_interrupts) const {
  std::string output;
  const os::Launch launch{.arguments = std::move(arguments),
                          .directory = "/",
                          .environment = environment_,
                          .timeout = 120,
                          .despite_interrupts = despite_interrupts,
                          .on_output = [&](os::Stream stream, std::string_view chunk) {
                            if (stream == os::Stream::output) output += chunk;
                          }};
  const os::Finished finished = os::run(launch);
  if (!finished.failure) return output;
  const std::string said = replace_all(std::string(trim(finished.tail)), "\n", "; ");
  throw Error(said.empty() ? launch.arguments.front() + " " + *finished.failure
                           : masked_output(clean_line(said)),
              "check the cluster with sinfo");
}

// An interrupt waits for the id, or the job could not be cancelled.
std::string Client::submit(const fs::path& folder, const std::string& name) const {
  // Slurm fills in % anywhere in the log's path.
  const std::string log = replace_all(folder / file::log, "%", "%%");
  const std::string output =
      call({"sbatch", "--parsable", "--job-name=" + name, "--chdir=" + folder.string(),
            "--output=" + log, folder / file::script},
           true);
  static const RE2 line(R"((?m)^(\d+)(?:;.*)?$)");
  std::string id;
  if (!RE2::PartialMatch(output, line, &id))
    throw Error("sbatch gave no job id, but " + quote(output), "");
  return id;
}

std::vector<Status> Client::statuses() const {
  static const RE2 row(R"((?m)^(\d+)\|(\w+)\|([^|\n]*)\|(.*)$)");
  const std::string output = call({"squeue", "--noheader", "--all", "--federation", "--states=all",
                                   fmt::format("--user={}", getuid()), "--format=%i|%T|%r|%j"});
  std::vector<Status> all;
  re2::StringPiece rest(output);
  for (Status job; RE2::FindAndConsume(&rest, row, &job.id, &job.state, &job.reason, &job.name);) {
    if (job.reason == "None") job.reason.clear();
    all.push_back(job);
  }
  // In a federation, that is what is left of a job where another cluster runs it.
  std::stable_partition(all.begin(), all.end(),
                        [](const Status& job) { return !job.is_elsewhere(); });
  return all;
}

std::optional<Status> Client::past_status(const std::string& id) const {
  try {
    const std::string output = call(
        {"sacct", "--noheader", "--parsable2", "--allocations", "--format=State", "--jobs=" + id});
    const auto words = words_of(first_line(output));
    if (!words.empty()) return Status{.id = id, .state = std::string(words.front())};
  } catch (const Error&) {
    // Many clusters keep no accounts.
  }
  return std::nullopt;
}

void Client::cancel(const std::vector<Status>& jobs) const {
  const bool has_several =
      RE2::PartialMatch(value_at(environment_, "SLURM_CLUSTERS"), "(?i),|^all$|^-1$");
  std::vector<std::string> by_id{"scancel", "--quiet"};
  for (const Status& job : jobs) {
    // scancel acts on each of the clusters, and on another the id may be another job's.
    if (has_several)
      call({"scancel", "--quiet", fmt::format("--user={}", getuid()), "--name=" + job.name}, true);
    by_id.push_back(job.id);
  }
  if (!has_several && !jobs.empty()) call(std::move(by_id), true);
}

}  // namespace perfgate::execute
