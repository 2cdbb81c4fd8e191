#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "history/commit_order.hpp"
#include "history/trends.hpp"
#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

using history::Store;

void add_large_run(Store& store, std::uint64_t number) {
  Report run{.seed = number, .results = std::vector<Result>(100)};
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    run.results[i].benchmark = std::to_string(i);
    run.results[i].sides.head.samples.assign(3000, 1.0 / 3);
  }
  store.add({.commits = {{}, {.id = std::to_string(number)}}}, run);
}

}  // namespace

TEST_CASE("a writer that is killed in the middle leaves every run whole") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "h.db";
  const fs::path journal = folder.path() / "h.db-journal";
  {
    Store store(file, Store::Use::write);
    add_large_run(store, 0);
  }
  const auto size = fs::file_size(file);
  const pid_t writer = fork();
  if (writer == 0) {
    alarm(120);
    Store store(file, Store::Use::write);
    for (std::uint64_t number = 1;; ++number) add_large_run(store, number);
  }
  // Stopped, it is seen to be in a transaction that has written to the file itself.
  for (int status = 0;; kill(writer, SIGCONT), usleep(1000)) {
    kill(writer, SIGSTOP);
    waitpid(writer, &status, WUNTRACED);
    if (!WIFSTOPPED(status)) FAIL("the writer ended");
    if (fs::exists(journal) && fs::file_size(file) > size) break;
  }
  kill(writer, SIGKILL);
  waitpid(writer, nullptr, 0);

  const Store store(file, Store::Use::read);
  const std::vector<StoredRun> runs = store.runs();
  REQUIRE_FALSE(runs.empty());
  for (const StoredRun& run : runs) CHECK(store.report_of(run).results.size() == 100);
  CHECK(history::read_trends(store, {"99"}, 1000).at(0).points.size() == runs.size());
}

TEST_CASE("commits are in order of ancestry whatever their dates") {
  const auto order = [](const std::vector<CommitFacts>& commits) {
    std::map<std::string, CommitFacts> by_id;
    for (const CommitFacts& commit : commits) by_id[commit.id] = commit;
    std::string ids;
    for (const CommitFacts& commit : history::in_commit_order(by_id)) ids += commit.id;
    return ids;
  };
  CHECK(order({{"c", "", 9, "", 1}, {"b", "", 5, "", 4}, {"a", "", 5, "", 7}}) == "cba");
  // A shallow clone gives no depth.
  CHECK(order({{"c", "", 9, ""}, {"b", "", 5, "c"}, {"a", "", 5, "b"}, {"d", "", 1, ""}}) ==
        "dcba");
}

}  // namespace perfgate::testing
