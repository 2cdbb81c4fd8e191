#pragma once

#include <optional>
#include <string>
#include <vector>

#include "execute/slurm/client.hpp"
#include "execute/slurm/order.hpp"
#include "util/progress.hpp"
#include "util/stopwatch.hpp"

namespace perfgate::execute {

// How long to wait before asking Slurm again, when nothing has happened for `quiet_seconds`.
double polling_interval(double quiet_seconds);

// What all the jobs of a run share.
struct Cluster {
  Client client;
  const config::SlurmSettings& settings;
  fs::path jobs_folder;
  std::string program_hash;
  Progress& progress;
};

// One benchmark's batch job, from its submission to its result. Its name and its folder come from
// all that decides what it measures, so a later gate finds it again, and never takes another for
// it.
class Job {
 public:
  Job(const config::Benchmark& benchmark, Order order, const Cluster& cluster);

  // Deals with what an earlier gate left: takes it over if `resume`, and else cancels it. True if
  // it took something over.
  bool pick_up(const std::vector<Status>& statuses, bool resume);
  void submit();

  // Cheap, unlike asking Slurm.
  void look_in_folder();
  [[nodiscard]] double quiet_seconds() const { return since_news_.seconds(); }
  // Throws Error if the nodes cannot see the job's folder.
  void update(const std::vector<Status>& statuses);

  [[nodiscard]] bool is_waiting() const { return id_.empty() && !outcome_; }
  [[nodiscard]] bool is_in_slurm() const { return !id_.empty() && !outcome_; }
  [[nodiscard]] Status handle() const { return {id_, name_}; }
  [[nodiscard]] const std::optional<Measurements>& outcome() const { return outcome_; }

 private:
  [[nodiscard]] std::optional<Measurements> result() const;
  [[nodiscard]] std::string log_ending() const;
  void watch_the_queue(const Status& status);
  void conclude(const Status& status);
  void check_the_nodes_saw_the_folder(const Status& status) const;
  void fail(FaultKind kind, const std::string& what, const std::string& fix);
  void finish(Measurements result);
  void say(const std::string& text) const;

  const config::Benchmark& benchmark_;
  Order order_;
  const Cluster& cluster_;
  std::string name_;
  fs::path folder_;
  std::string id_;
  bool is_superseded_ = false;  // The job with that id is an earlier gate's, and on its way out.
  bool saw_the_end_ = false;
  Status last_status_;
  Stopwatch since_submission_;
  Stopwatch since_news_;
  std::optional<Measurements> outcome_;
};

}  // namespace perfgate::execute
