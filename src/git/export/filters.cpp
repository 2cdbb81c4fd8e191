#include "git/export/filters.hpp"

#include <fmt/format.h>

#include "git/libgit2.hpp"
#include "git/remote/client.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

// The command that each driver runs at a checkout, by the driver's name.
std::map<std::string, std::string> drivers_of(git_repository* repository) {
  constexpr const char* reading = "read git's configuration";
  Owned<git_config, git_config_free> config;
  Owned<git_config_iterator, git_config_iterator_free> all;
  check(git_repository_config_snapshot(Out(config), repository), reading);
  check(git_config_iterator_glob_new(Out(all), config.get(), R"(^filter\..+\.(smudge|process)$)"),
        reading);
  std::map<std::string, std::string> drivers;
  for (git_config_entry* entry = nullptr; git_config_next(&entry, all.get()) == 0;) {
    const std::string key = entry->name;
    const std::size_t start = key.find('.') + 1;
    if (entry->value != nullptr && *entry->value != '\0')
      drivers[key.substr(start, key.rfind('.') - start)] += entry->value;
  }
  drivers.erase("lfs");
  return drivers;
}

}  // namespace

std::string attribute(git_repository* repository, const char* path, const char* name) {
  const char* value = nullptr;
  check(git_attr_get(&value, repository, 0, path, name), "read .gitattributes");
  return git_attr_value(value) == GIT_ATTR_VALUE_STRING ? value : "";
}

bool needs_filtering(git_repository* attributes, git_repository* configured, const char* path) {
  const std::string driver = attribute(attributes, path, "filter");
  if (driver == "lfs") return false;
  return !attribute(attributes, path, "working-tree-encoding").empty() ||
         (!driver.empty() && drivers_of(configured).contains(driver));
}

void write_filtered(const Snapshot& files, const fs::path& tree, const fs::path& folder) {
  constexpr const char* listing = "list the files to convert";
  const Store& store = *files.begin()->second.store;
  const TemporaryFolder scratch;
  const fs::path index_file = scratch.path() / "index";
  IndexHandle index;
  check(git_index_open(Out(index), index_file.c_str()), listing);
  for (const auto& [path, file] : files) {
    const git_index_entry entry{
        .mode = GIT_FILEMODE_BLOB, .id = to_oid(file.id), .path = &path[store.prefix.size()]};
    check(git_index_add(index.get(), &entry), listing);
  }
  check(git_index_write(index.get()), listing);

  std::vector<std::string> settings{"core.autocrlf=false",       "core.eol=lf",
                                    "core.attributesFile=",      "core.fsmonitor=",
                                    "core.sparseCheckout=false", "core.hooksPath=/dev/null"};
  // Otherwise git writes the stored bytes when a driver fails.
  for (const auto& [name, command] : drivers_of(open_store(store).get()))
    settings.push_back(fmt::format("filter.{}.required=true", name));
  std::vector<std::string> arguments;
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"-c", setting});
  arguments.insert(arguments.end(), {"checkout-index", "--all",
                                     "--prefix=" + (folder / store.prefix / "").string()});
  const Reply reply = run_git(tree / store.prefix, arguments,
                              {{"GIT_DIR", store.git_folder},
                               {"GIT_WORK_TREE", tree / store.prefix},
                               {"GIT_INDEX_FILE", index_file},
                               {"GIT_ATTR_NOSYSTEM", "1"},
                               {"LC_MESSAGES", "C"}});
  // An encoding that fails leaves the status at 0.
  if (!reply.failure && !contains(reply.last_lines, "failed to encode")) return;
  throw Error(
      fmt::format("cannot apply the 'filter' or 'working-tree-encoding' of .gitattributes: {}",
                  reply.failure.value_or("git said" + reply.last_lines)),
      "correct the encoding's name, or the driver (see 'git config --get-regexp ^filter'); a "
      "driver runs in a clean export, so name an ignored program by its absolute path");
}

std::string filtered_id(git_repository* repository, const char* path) {
  const Reply reply = run_git(folder_of(repository), {"hash-object", "--", path});
  return reply.failure ? "" : std::string(trim(reply.output));
}

std::string filter_settings(const std::vector<Store>& stores) {
  std::string text;
  for (const Store& store : stores) {
    for (const auto& [name, command] : drivers_of(open_store(store).get()))
      text += fmt::format("{} {} {}\n", store.prefix, name, command);
  }
  return text;
}

}  // namespace perfgate::git
