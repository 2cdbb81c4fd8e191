#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "os/process/run.hpp"

namespace perfgate::execute {

// A job as Slurm sees it.
struct Status {
  std::string id;
  std::string name;
  std::string state;   // Such as PENDING.
  std::string reason;  // Why it is in that state; empty for none.

  [[nodiscard]] bool has_ended() const;
  // Whether it waits for what it will not get, however long it waits.
  [[nodiscard]] bool can_never_start() const;
  // How long it must have said so.
  [[nodiscard]] double seconds_to_trust() const;
  // Another cluster of the federation has taken it. That is no end.
  [[nodiscard]] bool is_elsewhere() const { return state == "REVOKED"; }
};

// Slurm's commands.
class Client {
 public:
  // Throws Error if they are not installed. Jobs inherit `environment`.
  Client(Environment environment, const config::SlurmSettings& settings);

  // Submits the script in `folder`, and returns the job's id. Throws Error with Slurm's reason.
  [[nodiscard]] std::string submit(const fs::path& folder, const std::string& name) const;

  // The user's jobs, with those that ended in the last few minutes. Throws Error if Slurm does not
  // answer.
  [[nodiscard]] std::vector<Status> statuses() const;
  // For a job that `statuses` has forgotten. Empty without accounting.
  [[nodiscard]] std::optional<Status> past_status(const std::string& id) const;

  // Works after an interrupt too. Throws Error if Slurm does not answer.
  void cancel(const std::vector<Status>& jobs) const;

 private:
  std::string call(std::vector<std::string> arguments, bool despite_interrupts = false) const;

  Environment environment_;
};

}  // namespace perfgate::execute
