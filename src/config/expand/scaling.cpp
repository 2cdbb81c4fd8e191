#include "config/expand/scaling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <bit>

#include "util/lists.hpp"

namespace perfgate::config {
namespace {

constexpr std::size_t most_of_a_resource = std::size_t{1} << 20;

enum class RunnerKind { local, slurm };
constexpr auto spellings(RunnerKind /*tag*/) {
  return spelled("local", "slurm");
}

bool calls_a_launcher(const std::string& command) {
  // As a command, and not as another's argument.
  static const RE2 launcher(
      R"((^|[\n;&|(]|-c\s+['"])\s*((\w+=\S*|env|exec|time|nice|timeout\s+\S+|then|else|do)\s+)*)"
      R"(['"]?([^\s'"]*/)?(srun|mpirun|mpiexec)(\.\w+)?['"]?\s)");
  return RE2::PartialMatch(command, launcher);
}

// Each doubling of the nodes doubles the next dimension.
std::string grown(const Value& dimensions, std::size_t nodes) {
  std::vector<std::size_t> sizes;
  for (const Value& item : dimensions.items()) sizes.push_back(item.count(1, std::size_t{1} << 40));
  dimensions.expect(!sizes.empty(), "a list of sizes", "[64, 32, 16]");
  for (std::size_t doubling = 0; nodes > 1; nodes /= 2) sizes[doubling++ % sizes.size()] *= 2;
  return fmt::format("{}", fmt::join(sizes, " "));
}

}  // namespace

Scaling::Scaling(const Table& benchmark, const std::vector<std::string>& axes)
    : table_(benchmark), axes_(axes), weak_scaling_(benchmark.find("weak_scaling")) {
  if (const auto key = benchmark.find("runner"))
    on_slurm_ = key->choice<RunnerKind>() == RunnerKind::slurm;
  check_keys();
  if (!weak_scaling_) return;
  weak_scaling_->expect(weak_scaling_->node().is_table() && !weak_scaling_->members().empty(),
                        "a table of sizes on one node", "{ cells = [64, 32, 16] }");
  if (!on_slurm_ && !benchmark.find("nodes") && axis_for("nodes").empty())
    weak_scaling_->fail("'weak_scaling' needs 'nodes'", "add nodes = [1, 2, 4]");
  for (const Value& size : weak_scaling_->members()) {
    check_placeholder_name(size);
    if (const auto all = names();
        std::ranges::count(all, size.key()) + std::ranges::count(axes, size.key()) > 1)
      size.fail(fmt::format("{{{}}} has a meaning already", size.key()), "rename it");
    if (!uses_placeholder(benchmark, size.key())) {
      size.fail(fmt::format("nothing uses {{{}}}, so the problem would not grow", size.key()),
                "put it in the command, 'setup', 'prepare' or 'env'");
    }
  }
}

void Scaling::check_keys() const {
  for (const std::string name : allocation_keys) {
    const auto key = table_.find(name);
    if (key && !on_slurm_ && !(weak_scaling_ && name == "nodes")) {
      key->fail(quote(name) + R"( needs runner = "slurm")",
                fmt::format("add that, or to run here, write matrix = {{ {} = [1, 2] }}", name));
    }
  }
  for (const char* const name : {"for_each", "functions", "harness", "instructions"}) {
    if (const auto key = on_slurm_ ? table_.find(name) : std::nullopt) {
      key->fail(quote(name) + R"( cannot go with runner = "slurm")",
                "give it a [[benchmark]] of its own; on Slurm, 'matrix' can vary the input");
    }
  }
}

std::string Scaling::axis_for(const std::string& name) const {
  const auto key = table_.find(name);
  if (!key || key->node().is_array()) return contains(axes_, name) ? name : "";
  static const RE2 placeholder(R"(\{(\w+)\})");
  std::string axis;
  if (key->node().is_string()) {
    key->expect(RE2::FullMatch(key->text(), placeholder, &axis) && contains(axes_, axis),
                "a number, a list of them, or an axis of the matrix in braces", "[1, 2]");
  }
  if (contains(axes_, name) && axis != name)
    key->fail(quote(name) + " is also an axis of the matrix", "remove one of the two");
  return axis;
}

std::size_t Scaling::count_for(const std::string& name, const Placeholders& values) const {
  const auto key = table_.find(name);
  const std::string axis = axis_for(name);
  if (axis.empty()) return key ? key->count(1, most_of_a_resource) : 1;
  static const RE2 digits(R"(([1-9]\d*))");
  std::size_t count = 0;
  if (!RE2::FullMatch(values.at(axis), digits, &count) || count > most_of_a_resource) {
    key.value_or(table_).fail(fmt::format("'{}' cannot be {}", name, quote(values.at(axis))),
                              fmt::format("give whole numbers from 1 to {}", most_of_a_resource));
  }
  return count;
}

std::vector<std::string> Scaling::names() const {
  std::vector<std::string> all;
  if (on_slurm_) all = {"ranks_per_node", "threads", "ranks"};
  if (on_slurm_ || weak_scaling_) all.emplace_back("nodes");
  if (weak_scaling_) append(all, transformed(weak_scaling_->members(), &Value::key));
  return all;
}

void Scaling::apply(Benchmark& benchmark, Placeholders& values) const {
  if (!on_slurm_ && !weak_scaling_) return;
  const std::size_t nodes = count_for("nodes", values);
  benchmark.lineage.nodes_axis = axis_for("nodes");
  values.emplace("nodes", std::to_string(nodes));
  if (on_slurm_) {
    const Allocation& allocation = benchmark.allocation.emplace(
        Allocation{nodes, count_for("ranks_per_node", values), count_for("threads", values),
                   calls_a_launcher(benchmark.kind->text())});
    values.emplace("ranks_per_node", std::to_string(allocation.ranks_per_node));
    values.emplace("threads", std::to_string(allocation.threads));
    values.emplace("ranks", std::to_string(allocation.ranks()));
  }
  if (!weak_scaling_) return;
  if (!std::has_single_bit(nodes)) {
    weak_scaling_->fail(
        fmt::format("weak scaling doubles the problem with the nodes, and {} is no power of two",
                    nodes),
        fmt::format("use {} or {} nodes, or put the sizes in 'matrix' yourself",
                    std::bit_floor(nodes), std::bit_ceil(nodes)));
  }
  benchmark.lineage.scales_weakly = true;
  Placeholders sizes;
  for (const Value& size : weak_scaling_->members()) sizes[size.key()] = grown(size, nodes);
  fill_lists(benchmark, sizes);
  values.merge(sizes);
}

}  // namespace perfgate::config
