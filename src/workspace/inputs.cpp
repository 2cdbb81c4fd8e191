#include "workspace/inputs.hpp"

#include "git/export/export.hpp"

namespace perfgate::workspace {
namespace {

void link_the_rest(const fs::path& tree, const fs::path& copy, const fs::path& inside,
                   const git::Snapshot& stale) {
  for (const auto& item : fs::directory_iterator(tree)) {
    const fs::path place = copy / item.path().filename();
    const fs::file_status status = fs::symlink_status(place);
    const fs::path path = inside / item.path().filename();
    if (stale.contains(path)) continue;
    if (!fs::exists(status)) {
      fs::create_symlink(item.path(), place);
    } else if (fs::is_directory(status) && item.is_directory()) {
      link_the_rest(item.path(), place, path, stale);
    }
  }
}

}  // namespace

void place_inputs(const git::Snapshot& inputs, const git::Snapshot& stale, const std::string& name,
                  const fs::path& origin, const Site& site, Progress& progress) {
  if (inputs.empty()) return;
  const fs::path copy = (site.tree / inputs_folder / name).lexically_normal();
  git::export_files(inputs, copy, progress, origin);
  link_the_rest(site.tree, copy, {}, stale);
}

}  // namespace perfgate::workspace
