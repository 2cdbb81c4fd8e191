#include "os/process/run.hpp"
#include "support/catch.hpp"
#include "util/files.hpp"

namespace perfgate::testing {
namespace {

// Runs the shell scripts A and B at once. A turn writes its name to the log as it begins and ends.
class Match {
 public:
  Match(const std::string& of_a, const std::string& of_b, os::Mark mark = {})
      : finished(os::run_together(std::vector{player("A", of_a, mark), player("B", of_b, mark)})) {}

  [[nodiscard]] std::string log() const { return read_file(folder_.path() / "log"); }

 private:
  [[nodiscard]] os::Launch player(const std::string& name, const std::string& script,
                                  os::Mark mark) const {
    const std::string verbs = R"sh(
      ask() { echo "$1" >$0/ask; read _ <$0/go; }
      turn() { ask "turn $$/task/$$"; printf $0 >>log; sleep 0.02; printf $0 >>log; }
      rest() { ask done; }
      marked() { echo next; printf $0 >>log; echo talk; sleep 0.02; printf $0 >>log; }
    )sh";
    return {.arguments = {"/bin/sh", "-c", verbs + script, name},
            .directory = folder_.path(),
            .environment = os::inherited_environment(),
            .turns = os::Turns{folder_.path() / name, mark, 0}};
  }

  TemporaryFolder folder_;

 public:
  std::vector<os::Finished> finished;
};

}  // namespace

TEST_CASE("turns alternate and never overlap, and the lead changes with each benchmark") {
  const std::string script = "turn; turn; rest; turn; turn; rest";
  const Match match("sleep 0.1; " + script, script);
  CHECK(match.log() == "AABBAABBBBAABBAA");
  CHECK(match.finished[1].turns.turns == 4);
  CHECK(match.finished[1].turns.benchmarks == 2);
}

TEST_CASE("a program gets its turns when the other needs fewer, or has ended") {
  const std::string other = GENERATE("turn; rest", "turn; exit 1");
  const Match match(other, "turn; turn; turn; rest");
  CHECK(match.log() == "AABBBBBB");
  CHECK_FALSE(match.finished[1].failure);
}

TEST_CASE("a program that cannot ask gets a turn at each mark that it writes") {
  const Match match("sleep 0.1; marked; marked", "marked; marked; marked", {1, "^next"});
  CHECK(match.log() == "AABBAABBBB");
  CHECK(match.finished[0].turns.benchmarks == 2);
  CHECK(match.finished[0].tail == "next\ntalk\nnext\ntalk\n");
}

TEST_CASE("a turn leaves a program all of its cores") {
  const std::string script = "had=$(nproc); turn; test $(nproc) = $had; same=$?; rest; exit $same";
  CHECK_FALSE(Match(script, script).finished[0].failure);
}

TEST_CASE("work that goes on between a program's turns is seen") {
  const std::string script = "turn; turn; turn; rest";
  const Match match("while :; do :; done & " + script, script);
  CHECK(match.finished[0].turns.background > 5 * match.finished[1].turns.background);
  CHECK(match.finished[0].turns.background > 0);
}

}  // namespace perfgate::testing
