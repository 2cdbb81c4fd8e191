#include "config/read_benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/platform.hpp"
#include "util/lists.hpp"

namespace perfgate::config {
namespace {

// A list's tables are the matrix's.
std::vector<std::string> excluded_globs(const Table& table) {
  const auto exclude = table.find("exclude");
  std::vector<std::string> globs;
  if (!exclude) return globs;
  if (!exclude->node().is_table()) {
    for (const Value& item : exclude->items()) {
      if (!item.node().is_table()) globs.push_back(item.text());
    }
    return globs;
  }
  for (const Value& platform : exclude->members()) {
    const auto listed = platform.texts();
    if (platform.key() == "all" || is_this_platform(platform.key(), platform))
      append(globs, listed);
  }
  return globs;
}

void refuse_keys_of_other_kinds(const Table& table, const KindReader& own,
                                const KindReaders& kinds) {
  for (const Value& value : table.members()) {
    const std::string& key = value.key();
    const auto takes_it = [&](const KindReader& kind) {
      return kind.key == key || contains(kind.keys, key);
    };
    const auto other = std::find_if(kinds.rbegin(), kinds.rend(), takes_it);
    if (takes_it(own) || other == kinds.rend()) continue;
    if (other != kinds.rbegin() && other->key != key)
      value.fail(fmt::format("'{}' needs '{}'", key, other->key), "remove it");
    value.fail(fmt::format("'{}' cannot go with '{}'", key, own.key),
               "give it a [[benchmark]] of its own");
  }
}

}  // namespace

FileSet read_file_set(const Table& table, const Value& globs) {
  FileSet files{globs.texts(), excluded_globs(table), globs.where()};
  globs.expect(!files.globs.empty(), "a glob, or a list of them", R"("corpus/*.c")");
  return files;
}

std::string read_name(const Table& table) {
  const Value value = table.require("name", R"(add name = "...")");
  std::string name = value.text();
  value.expect(name == clean_line(name), "one line without control characters", R"("parse")");
  return name;
}

std::vector<std::string> benchmark_keys(const KindReaders& kinds) {
  std::vector<std::string> keys{"name"};
  std::for_each(kinds.rbegin(), kinds.rend(), [&](const KindReader& kind) {
    add_once(keys, kind.key);
    for (const std::string& key : kind.keys) add_once(keys, key);
  });
  keys.insert(keys.end(), {"matrix", "exclude", "variants", "only_on", "inputs_from", "runner",
                           "nodes", "ranks_per_node", "threads", "weak_scaling", "allow", "paths"});
  return keys;
}

Benchmark read_benchmark(const Table& table, const KindReaders& kinds) {
  Benchmark benchmark{.name = read_name(table), .definition = table.spelling()};
  const KindReader& kind =
      *std::find_if(kinds.begin(), kinds.end() - 1,
                    [&](const KindReader& each) { return table.find(each.key).has_value(); });
  const auto inputs_from = table.find("inputs_from");
  if (const auto key = table.find("for_each")) {
    benchmark.files = read_file_set(table, *key);
    benchmark.files->inputs_from = inputs_from ? inputs_from->choice<Side>() : Side::head;
  } else if (inputs_from) {
    inputs_from->fail("'inputs_from' needs 'for_each'", "remove it");
  }
  if (const auto key = table.find("allow"))
    benchmark.allowed = transformed(key->items(), &Value::choice<WarningKind>);
  if (const auto key = table.find("paths")) {
    benchmark.paths = key->texts();
    const auto is_odd = [](const std::string& glob) { return glob[0] == '/' || glob[0] == '!'; };
    key->expect(!benchmark.paths.empty() && std::ranges::none_of(benchmark.paths, is_odd),
                "globs relative to this file, with none that starts with / or !",
                R"(["server/**", "go.mod"])");
  }
  benchmark.kind = kind.read(table, benchmark);
  refuse_keys_of_other_kinds(table, kind, kinds);
  if (!benchmark.files) benchmark.excluded = excluded_globs(table);
  if (!benchmark.excluded.empty() && !benchmark.kind->is_listed()) {
    table.require("exclude", "")
        .fail("'exclude' names files or benchmarks, and needs 'for_each', 'functions' or 'harness'",
              "for a matrix, write exclude = [{ AXIS = VALUE }]");
  }
  return benchmark;
}

}  // namespace perfgate::config
