#include <re2/re2.h>

#include <map>

#include "support/catch.hpp"
#include "util/files.hpp"

namespace perfgate::testing {
namespace {

const fs::path source_folder = PERFGATE_SOURCE_DIR "/src";

// Calls `check` with the top folder and the text of each file.
template <class Check>
void for_each_source(Check check) {
  for (const auto& file : fs::recursive_directory_iterator(source_folder)) {
    if (!file.is_regular_file()) continue;
    INFO(file.path());
    check(file.path().lexically_relative(source_folder).begin()->string(), read_file(file));
  }
}

}  // namespace

TEST_CASE("a folder includes only folders in layers above its own") {
  const std::map<std::string, int> layers{
      {"util", 0},     {"model", 1},    {"os", 2},      {"stats", 2},    {"git", 3},
      {"formats", 3},  {"policy", 4},   {"explain", 4}, {"config", 5},   {"workspace", 6},
      {"workload", 7}, {"schedule", 8}, {"execute", 9}, {"history", 10}, {"report", 10},
      {"app", 11},     {"cli", 12}};
  const RE2 include("#include \"([a-z]+)/");
  for_each_source([&](const std::string& own, const std::string& text) {
    re2::StringPiece rest(text);
    for (std::string other; RE2::FindAndConsume(&rest, include, &other);) {
      INFO("it includes from " << other);
      CHECK((other == own || layers.at(other) < layers.at(own)));
    }
  });
}

TEST_CASE("only os makes calls that Linux alone has") {
  const RE2 linux_only(
      R"(<(linux/.*|sched|sys/(epoll|inotify|ioctl|mman|prctl|sendfile|syscall|xattr))\.h>|"/(proc|sys)/|\bO_PATH\b)");
  for_each_source([&](const std::string& own, const std::string& text) {
    CHECK((own == "os" || !RE2::PartialMatch(text, linux_only)));
  });
}

TEST_CASE("only git/refs asks libgit2 for references, as it cannot read a reftable") {
  const RE2 of_references(R"(\bgit_(reference|revparse|branch|tag|repository_head)\w*\()");
  for_each_source([&](const std::string& /*own*/, const std::string& text) {
    CHECK(
        (text.starts_with("#include \"git/refs.hpp\"") || !RE2::PartialMatch(text, of_references)));
  });
}

TEST_CASE("no folder holds more than 20 files") {
  std::map<fs::path, int> counts;
  for (const auto& file : fs::recursive_directory_iterator(source_folder))
    counts[file.path().parent_path()] += file.is_regular_file() ? 1 : 0;
  for (const auto& [folder, count] : counts) {
    INFO(folder);
    CHECK(count <= 20);
  }
}

}  // namespace perfgate::testing
