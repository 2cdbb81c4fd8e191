#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/remarks.hpp"
#include "model/side.hpp"
#include "os/process/run.hpp"
#include "workspace/isolation.hpp"

namespace perfgate::workload {

// Weighs what failed inside one benchmark's launches, where the shell's own status hides it.
class InnerFailures {
 public:
  // A command may fail by chance, as when it races another.
  static constexpr std::size_t launches_to_be_sure = 3;

  InnerFailures(std::string title, Script command, std::vector<int> good_statuses);

  // Takes a launch that seemed to succeed. Unless it was followed, only a crash can show.
  void note(Side side, const os::Finished& finished, const workspace::Site& site);

  // Whether head's last launch had a failure that base never had.
  [[nodiscard]] bool suspects_head() const { return excess_on(Side::head) != nullptr; }

  // Whether head's command has run a script of its own.
  [[nodiscard]] bool uses_scripts() const {
    return records_.head.script.steps().size() > command_.steps().size();
  }

  // Of the side's last launch. Call it once for each, when base has had one.
  std::vector<Doubt> judge(Side side);

 private:
  using Counts = std::map<std::pair<std::string, int>, std::size_t>;  // By program and status.
  struct Record {
    std::vector<os::InnerFailure> last;
    std::string last_lines;
    Script script;  // The command, and the side's own scripts that it used.
    Counts most;    // In any one launch.
    std::optional<std::string> missing;
  };

  // A failure that the side's last launch had more often than the other side ever has. On base,
  // only a crash counts.
  [[nodiscard]] const os::InnerFailure* excess_on(Side side) const;

  std::string title_;
  Script command_;
  std::vector<int> good_statuses_;
  bool has_base_ = false;          // It has had a launch that seemed to succeed.
  bool has_seen_a_crash_ = false;  // Told of in a watched launch, and so weighed already.
  Sides<Record> records_;
  std::size_t suspect_launches_ = 0;  // Of head, in a row.
};

}  // namespace perfgate::workload
