#include "workspace/inputs.hpp"

#include "git/export.hpp"

namespace perfgate::workspace {
namespace {

void link_the_rest(const fs::path& tree, const fs::path& copy) {
  for (const auto& item : fs::directory_iterator(tree)) {
    const fs::path place = copy / item.path().filename();
    const fs::file_status status = fs::symlink_status(place);
    if (!fs::exists(status)) {
      fs::create_symlink(item.path(), place);
    } else if (fs::is_directory(status) && item.is_directory()) {
      link_the_rest(item.path(), place);
    }
  }
}

}  // namespace

void place_inputs(const git::Snapshot& inputs, const std::string& name, const Site& site,
                  Progress& progress) {
  if (inputs.empty()) return;
  const fs::path copy = (site.tree / inputs_folder / name).lexically_normal();
  git::export_files(inputs, copy, progress);
  link_the_rest(site.tree, copy);
}

}  // namespace perfgate::workspace
