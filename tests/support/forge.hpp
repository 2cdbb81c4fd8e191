#pragma once

#include <string>

#include "support/sandbox.hpp"

namespace perfgate::testing {

// A sandbox whose repository plays the server, with a pull request open. The benchmark `a` scores
// the sum of the files `change` and `trunk`, so a wrong base gives a wrong figure.
//
//   old(100) - fork(10) - main~1(11) - main(12) - refs/pull/1/merge(22)
//                  |                              |
//                topic~1(20) ------------------ topic(20)
class Forge : public Sandbox {
 public:
  // `topic_message` is that of topic~1, the commit that makes it slower.
  explicit Forge(const std::string& topic_message = "Slow down");

  [[nodiscard]] std::string id(const std::string& revision) const;
  [[nodiscard]] fs::path checkout() const { return outside() / "ci"; }

  // As CI systems do: fetches one ref into a new repository, and checks it out detached.
  void check_out(const std::string& ref, const std::string& fetch_options = "--depth=1") const;
  // Runs a script there.
  std::string in_checkout(const std::string& script) const;
  [[nodiscard]] Ran gate_checkout(const std::string& arguments = "compare") const;

  // Sets GitHub's variables. `event` is JSON.
  void on_github(const std::string& name, const std::string& event, const std::string& sha);
  // With the stale base that GitHub can give.
  [[nodiscard]] std::string pull_request_event() const;
};

// Packs the portable program into $OUT/release. If there is none, the test is marked as skipped.
bool pack_release(const Sandbox& box);

// "12 -> 22": base's and head's figures for the benchmark `a`.
std::string figures_of(const Ran& ran);

}  // namespace perfgate::testing
