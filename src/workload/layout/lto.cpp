#include "workload/layout/lto.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <utility>

#include "util/text.hpp"
#include "workspace/linking/arguments.hpp"

namespace perfgate::workload {
namespace {

// LLVM's bitcode, or an object with GCC's intermediate code. The linker takes a member of an
// archive only for a symbol that is still undefined, so archives can stay.
bool is_for_the_optimiser(const fs::path& file) {
  if (library_kind(file) != Library::none) return false;
  const std::string bytes = read_file(file);
  return bytes.starts_with("BC\xC0\xDE") ||
         (bytes.starts_with(ELFMAG) && contains(bytes, ".gnu.lto_.symtab"));
}

}  // namespace

void keep_compiled_objects(os::Launch& link, const fs::path& folder) {
  const auto has = [&](std::string_view plugin) {
    return std::ranges::any_of(link.arguments,
                               [&](const std::string& each) { return contains(each, plugin); });
  };
  remove_tree(folder);
  fs::create_directories(folder);
  link.environment["TMPDIR"] = folder;
  if (contains(fs::weakly_canonical(link.arguments.front()).filename().string(), "lld") ||
      has("LLVMgold")) {
    link.arguments.push_back("-plugin-opt=obj-path=" + (folder / "lto.o").string());
  } else if (has("liblto_plugin")) {
    append(link.arguments,
           std::array<std::string, 2>{"-plugin-opt=-debug", "-plugin-opt=-fresolution=" +
                                                                (folder / "resolution").string()});
  }
}

bool split_into_functions(os::Launch& link) {
  const auto options = link.environment.find("COLLECT_GCC_OPTIONS");
  if (options == link.environment.end() || !contains(options->second, "'-flto") ||
      contains(options->second, "'-ffunction-sections'"))
    return false;
  options->second += " '-ffunction-sections'";
  return true;
}

bool use_compiled_objects(workspace::LinkerRun& link, const fs::path& folder) {
  std::vector<std::string>& arguments = link.arguments;
  workspace::take_option(arguments, {"-plugin", "--plugin", "-plugin-opt", "--plugin-opt"});
  std::vector<std::string> objects;
  for (const fs::path& file : visible_items(folder)) {
    if (read_file(file).starts_with(ELFMAG)) objects.push_back(file);
  }
  if (objects.empty()) return false;

  std::vector<std::string> native;
  const auto inputs = workspace::input_files(arguments, link.directory);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto input = inputs.find(i);
    const bool is_compiled = input != inputs.end() && is_for_the_optimiser(input->second);
    if (is_compiled || (input != inputs.end() && library_kind(input->second) == Library::archive))
      append(native, std::exchange(objects, {}));
    if (!is_compiled) native.push_back(arguments[i]);
  }
  arguments = std::move(native);
  return true;
}

}  // namespace perfgate::workload
