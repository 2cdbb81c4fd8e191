#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <random>

#include "history/commit_order.hpp"
#include "history/trends.hpp"
#include "model/json/history.hpp"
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

void add_run(Store& store, std::size_t commit, double value, const std::string& os = "Linux 6.1") {
  Report run{.machine = {.cpu = "cpu", .os = os},
             .results = {{.benchmark = "b", .metric = "time", .unit = "s"}}};
  run.results[0].sides.head = {.median = value, .samples = {value}};
  run.seed = commit;
  store.add(
      {.commits = {{}, {.id = std::to_string(commit), .depth = static_cast<std::int64_t>(commit)}}},
      run);
}

}  // namespace

TEST_CASE("a kernel update does not end a trend") {
  const TemporaryFolder folder;
  Store store(folder.path() / "h.db", Store::Use::write);
  for (std::size_t commit = 1; commit <= 8; ++commit)
    add_run(store, commit, commit < 6 ? 1 : 2, commit < 4 ? "Linux 6.1" : "Linux 6.2");
  const std::vector<Trend> trends = history::read_trends(store, {}, 100);
  REQUIRE(trends.size() == 1);
  CHECK(trends[0].points.size() == 8);
  CHECK(trends[0].machine.value_or(Machine()).os == "Linux 6.2");
  CHECK(trends[0].change_points.at(0).index == 5);
}

TEST_CASE("a flipped bit in a history changes no trend unnoticed") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "h.db";
  {
    Store store(file, Store::Use::write);
    for (std::size_t commit = 1; commit <= 8; ++commit)
      add_run(store, commit, commit < 6 ? 1.1 : 2.3);
  }
  const auto shown = [&] {
    const Store store(file, Store::Use::read);
    return to_json(History{store.runs(), history::read_trends(store, {}, 100)});
  };
  const std::string sound = read_file(file);
  const std::string expected = shown();
  std::mt19937 random(1);
  std::size_t noticed = 0;
  for (std::size_t flips = 0; flips < 1500;) {
    const std::size_t place = random() % sound.size();
    if (sound[place] == 0) continue;  // Most of the file is free space.
    ++flips;
    std::string damaged = sound;
    damaged[place] =
        static_cast<char>(static_cast<unsigned char>(damaged[place]) ^ (1U << (random() % 8)));
    std::ofstream(file) << damaged;
    try {
      if (shown() != expected) FAIL("byte " << place << " changed what is shown");
    } catch (const Error&) {
      ++noticed;
    }
  }
  CHECK(noticed > 300);
}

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
