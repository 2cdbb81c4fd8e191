#include <fmt/format.h>

#include <set>

#include "config/table.hpp"
#include "git/export/metadata.hpp"
#include "workload/kind.hpp"

namespace perfgate::workload {
namespace {

std::optional<std::uintmax_t> bytes_in(const fs::path& path) {
  if (fs::is_regular_file(path)) return fs::file_size(path);
  if (!fs::is_directory(path)) return std::nullopt;
  std::optional<std::uintmax_t> total;
  for (const auto& item : fs::recursive_directory_iterator(path)) {
    if (git::is_metadata(item.path().lexically_relative(path))) continue;
    if (item.is_regular_file() && !item.is_symlink()) total = total.value_or(0) + item.file_size();
  }
  return total;
}

// The bytes in a file, or in all the files of a folder. Nothing runs.
class SizeKind final : public Kind {
 public:
  explicit SizeKind(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] std::vector<Subject> subjects() const override {
    return {{.metric = make_metric("file_size", "B"), .origin = Origin::once}};
  }
  [[nodiscard]] std::string text() const override { return "size of " + path_.string(); }
  void fill(const config::Filling& filling) override { filling.path(path_); }

  std::unique_ptr<Workload> start(const config::Benchmark& benchmark, Context& context,
                                  Measured& measured) const override {
    const workspace::Workspace& workspace = context.workspace_of(benchmark);
    Series series{.subject = measured.main, .fault = workspace.tree(Side::base).fault};
    for (const Side side : workspace.sides()) {
      if (!workspace.tree(side).fault) add_size(workspace, side, series, measured);
    }
    measured.fault = series.fault;
    measured.series = {std::move(series)};
    return nullptr;
  }

 private:
  void add_size(const workspace::Workspace& workspace, Side side, Series& series,
                Measured& measured) const {
    const std::string name = quote(series.subject.benchmark);
    const fs::path path = workspace.isolation(side, {}).redirect(path_);
    const auto bytes = bytes_in(path);
    if (!bytes) {
      series.fault = {
          FaultKind::unreadable,
          side,
          {fmt::format("on {}, {} finds no file at {}", name_of(side), name, quote(path_.string())),
           "give 'size' a file that the build makes, relative to perfgate.toml"}};
      return;
    }
    series.values[side].push_back(static_cast<double>(*bytes));
    if (path_within(fs::canonical(path), workspace.tree(side).site.entry)) return;
    const Warning warning{
        WarningKind::installed_program,
        fmt::format("{} uses nothing from its own tree: {} is the same file for both "
                    "sides. Give 'size' a relative path.",
                    name, quote(fs::canonical(path).string()))};
    measured.remarks.warn(warning);
    if (!measured.allows(warning.kind)) add_once(series.notes, warning.text);
  }

  fs::path path_;
};

config::AnyKind read_size(const config::Table& table, config::Benchmark& /*benchmark*/) {
  static const std::set<std::string> allowed{"name",     "size",    "matrix",   "exclude",
                                             "variants", "only_on", "for_each", "allow"};
  for (const config::Value& key : table.members()) {
    if (allowed.contains(key.key())) continue;
    key.fail(
        fmt::format("a benchmark with 'size' runs nothing, so {} has no effect", quote(key.key())),
        "give the size a [[benchmark]] of its own");
  }
  return SizeKind(table.require("size", "").text());
}

}  // namespace

config::KindReader size_reader() {
  return {"size", {"for_each"}, read_size};
}

}  // namespace perfgate::workload
