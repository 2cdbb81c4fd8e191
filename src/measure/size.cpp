#include "measure/size.hpp"

#include <fmt/format.h>

#include "git/export/metadata.hpp"
#include "util/text.hpp"

namespace perfgate::measure {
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

}  // namespace

Series measure_size(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
                    std::vector<std::string>& warnings) {
  Series series{.subject = benchmark.main_subject(), .fault = workspace.tree(Side::base).fault};
  for (const Side side : both_sides) {
    const workspace::BuiltTree& tree = workspace.tree(side);
    if (tree.fault) continue;
    const fs::path path = workspace.isolation(side, {}).redirect(benchmark.size);
    const auto bytes = bytes_in(path);
    if (!bytes) {
      series.fault = {
          FaultKind::unreadable, side,
          fmt::format("on {}, {} finds no file at {}\n"
                      "fix: give 'size' a file that the build makes, relative to "
                      "perfgate.toml",
                      name_of(side), quote(benchmark.name), quote(benchmark.size.string()))};
      continue;
    }
    series.values[side].push_back(static_cast<double>(*bytes));
    if (path_within(fs::canonical(path), tree.site.entry)) continue;
    add_once(warnings,
             fmt::format("{} uses nothing from its own tree: {} is the same file for both "
                         "sides. Give 'size' a relative path.",
                         quote(benchmark.name), quote(fs::canonical(path).string())));
  }
  series.notes = warnings;
  return series;
}

}  // namespace perfgate::measure
