#include "workload/inspect/unaffected.hpp"

#include <algorithm>
#include <limits>

#include "formats/elf.hpp"
#include "util/regex.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workload {
namespace {

using os::Contact;

// It holds its source's date, and Python checks it against that source.
bool is_pythons_cache(const fs::path& path) {
  return workspace::is_in_pythons_cache(path) && fs::exists(workspace::source_of(path));
}

// An installer writes many files at once, so the order of their dates is chance.
bool has_a_chance_date(const fs::path& path) {
  static const ByteRegex installed(
      R"(/(node_modules|site-packages|\.venv|[^/]*\.egg-info)/|\.(cpython-[^/]*|abi3)\.so$)");
  return is_pythons_cache(path) || RE2::PartialMatch(path.string(), installed);
}

std::set<std::string> names_in_record(const fs::path& file) {
  std::set<std::string> names;
  for (const std::string& line : split(read_file(file), '\n'))
    names.insert(line.substr(0, line.find(',')));
  return names;
}

bool was_opened(const Contact& contact) {
  return contact.was(Contact::read) || contact.was(Contact::executed);
}

bool is_documentation(const fs::path& path) {
  return workspace::is_prose(path) && !fs::is_directory(path);
}

std::map<fs::path, fs::file_type> items_in(const fs::path& folder, bool with_documentation) {
  std::map<fs::path, fs::file_type> items;
  for (const auto& item : fs::directory_iterator(folder)) {
    if (with_documentation || !is_documentation(item.path()))
      items[item.path().filename()] = item.symlink_status().type();
  }
  return items;
}

// Python lists each folder that it imports from, and pytest asks about all that is there. Where a
// launch opens no documentation, it has only come across it.
std::set<fs::path> folders_only_searched(const os::Reach& reach) {
  std::set<fs::path> folders;
  for (const auto& [path, contact] : reach.paths) {
    if (contact.was(Contact::listed)) folders.insert((fs::path(path) / "").parent_path());
  }
  for (const auto& [path, contact] : reach.paths) {
    if (was_opened(contact) && is_documentation(path)) folders.erase(fs::path(path).parent_path());
  }
  return folders;
}

}  // namespace

TwinTrees::TwinTrees(const workspace::Workspace& workspace)
    : entries_{workspace.tree(Side::base).site.entry, workspace.tree(Side::head).site.entry},
      cache_folder_(workspace.cache_folder) {}

// A path is taken as it is spelt, since .. after a link does not lead where it seems to.
std::optional<Sides<fs::path>> TwinTrees::twins_of(const fs::path& path) const {
  for (const Side side : both_sides) {
    const std::string& entry = entries_[side].native();
    if (!(path.native() + "/").starts_with(entry + "/")) continue;
    const std::string rest = path.native().substr(entry.size());
    return Sides<fs::path>{entries_.base.native() + rest, entries_.head.native() + rest};
  }
  return std::nullopt;
}

std::string TwinTrees::as_on_head(std::string text) const {
  return replace_all(std::move(text), entries_.base.native(), entries_.head.native());
}

bool TwinTrees::compare_content(const Sides<fs::path>& files, bool as_code) const {
  const auto base = as_code ? formats::Elf::open(files.base) : std::nullopt;
  const auto head = as_code ? formats::Elf::open(files.head) : std::nullopt;
  // The kernel opens a dynamic linker out of the watch's sight, so it must be the system's.
  if (base && head) {
    const std::string interpreter = head->interpreter();
    return (interpreter.empty() || (interpreter.starts_with('/') && !twins_of(interpreter))) &&
           as_on_head(base->image()) == head->image();
  }
  const std::uintmax_t size = fs::file_size(files.head);
  if (size != fs::file_size(files.base)) return false;
  // It has a hash of each of a package's files, even of a script that names its own tree.
  if (files.head.string().ends_with(".dist-info/RECORD"))
    return names_in_record(files.base) == names_in_record(files.head);
  return same_bytes(files.base, files.head) ||
         (size <= max_input_bytes && as_on_head(read_file(files.base)) == read_file(files.head));
}

bool TwinTrees::have_the_same_content(const Sides<fs::path>& files, bool as_code) {
  const Sides<std::string> states{size_and_date_of(files.base), size_and_date_of(files.head)};
  if (states.base.empty() || states.head.empty()) return false;
  const auto [known, is_new] =
      compared_.try_emplace({files.head, as_code, states.base + " " + states.head});
  try {
    if (is_new) known->second = compare_content(files, as_code);
  } catch (const std::runtime_error&) {
    // What cannot be read is not known to be the same.
  }
  return known->second;
}

bool TwinTrees::may_be_unaffected(const Sides<os::FileUse>& use) {
  Sides<std::set<fs::path>> opened;
  for (const Side side : both_sides) {
    for (const auto& [file, how] : use[side].files) {
      // One side may have come with its Python compiled, and the other has compiled it by now.
      const auto files = twins_of(workspace::source_of(file));
      if (files && !have_the_same_content(*files, true)) return false;
      if (files) opened[side].insert(files->head);
    }
  }
  return opened.base == opened.head;
}

bool TwinTrees::are_alike(const Sides<fs::path>& paths, const os::Contact& contact,
                          const std::set<fs::path>& only_searched) {
  if (only_searched.contains(paths.head.parent_path()) && is_documentation(paths.head)) return true;
  // Whatever is there now, such as a folder with a random name, the launch has made.
  if (contact.was_missing && !fs::is_symlink(paths.head) &&
      !fs::exists(fs::symlink_status(paths.base)))
    return true;
  const Sides<fs::file_status> status{fs::status(paths.base), fs::status(paths.head)};
  const bool is_a_link = fs::is_symlink(paths.head);
  if (status.base.type() != status.head.type() || is_a_link != fs::is_symlink(paths.base) ||
      status.base.permissions() != status.head.permissions() ||
      (is_a_link && as_on_head(fs::read_symlink(paths.base)) != fs::read_symlink(paths.head)))
    return false;
  if (!fs::exists(status.head)) return true;
  if (as_on_head(fs::canonical(paths.base)) != fs::canonical(paths.head)) return false;
  if (fs::is_directory(status.head)) {
    const bool reads_documentation = !only_searched.contains((paths.head / "").parent_path());
    return !contact.was(Contact::listed) ||
           items_in(paths.base, reads_documentation) == items_in(paths.head, reads_documentation);
  }
  const bool sizes_agree = fs::file_size(paths.base) == fs::file_size(paths.head);
  if (is_pythons_cache(paths.head)) return sizes_agree;
  // A library is opened once for each time that it is loaded.
  const bool is_only_code = (contact.was(Contact::executed) || contact.was(Contact::loaded)) &&
                            contact.times[Contact::read] <= contact.times[Contact::loaded];
  return (sizes_agree || !contact.was(Contact::asked)) &&
         have_the_same_content(paths, is_only_code);
}

bool TwinTrees::is_shared_and_steady(const fs::path& path, const Contact& contact,
                                     std::int64_t since) const {
  // By a link from outside, both sides may reach one side's tree.
  const auto in_cache = path_within(fs::weakly_canonical(path), cache_folder_);
  if (in_cache && *in_cache != "." && fs::exists(cache_folder_ / *in_cache->begin())) return false;
  if (is_pythons_cache(path) || (contact.was(Contact::extended) && !contact.was(Contact::read)))
    return true;
  const fs::file_status status = fs::status(path);
  if (contact.existed != fs::exists(status)) return false;
  if (!contact.existed || (fs::is_directory(status) && !contact.was(Contact::listed))) return true;
  return !workspace::Period{since, std::numeric_limits<std::int64_t>::max()}.saw_change_to(path);
}

// Another launch may pick another file from a folder that this one listed, or the same file from
// another of its folders. An import picks by its name.
bool TwinTrees::are_other_picks_alike(const os::Reach& reach, const IsNamed& is_named) {
  std::set<fs::path> imported;
  std::set<fs::path> listed;
  for (const auto& [path, contact] : reach.paths) {
    if (workspace::source_of(path) != path) imported.insert(workspace::source_of(path));
    if (contact.was(Contact::listed) && twins_of(path))
      listed.insert((fs::path(path) / "").parent_path());
  }
  std::set<std::pair<fs::path, fs::path>> choices;  // A folder, and the way on from its item.
  for (const auto& [path, contact] : reach.paths) {
    if (!was_opened(contact) || contact.is_output || contact.was_missing ||
        imported.contains(path) || has_a_chance_date(path) || is_named(path) || !twins_of(path) ||
        !fs::is_regular_file(path))
      continue;
    fs::path rest;
    for (fs::path item = path; item.has_relative_path(); item = item.parent_path()) {
      if (listed.contains(item.parent_path())) choices.emplace(item.parent_path(), rest);
      rest = rest.empty() ? item.filename() : item.filename() / rest;
    }
  }
  for (const auto& [folder, rest] : choices) {
    for (const auto& item : fs::directory_iterator(folder)) {
      const auto files = twins_of(rest.empty() ? item.path() : item.path() / rest);
      if (std::error_code odd; files && fs::is_regular_file(files->head, odd) &&
                               !is_documentation(files->head) &&
                               !have_the_same_content(*files, true))
        return false;
    }
  }
  return true;
}

// Files can carry a request to a daemon, and its answer back.
bool TwinTrees::may_have_been_answered(const os::Reach& reach) const {
  bool wrote_outside = false;
  bool looked_back = false;
  for (const auto& [path, contact] : reach.paths) {
    if (is_pythons_cache(path)) continue;
    const bool wrote = contact.was(Contact::emptied) || contact.was(Contact::extended);
    wrote_outside = wrote_outside || (wrote && !twins_of(path));
    looked_back = looked_back || (wrote ? contact.was(Contact::read) || contact.was(Contact::asked)
                                        : contact.existed != fs::exists(path));
  }
  return wrote_outside && looked_back;
}

// A file that is only asked about may be a stamp, whose date is held against others. Python asks
// about each module that it imports, and pytest about all that is in a folder which it searches.
bool TwinTrees::dates_agree(const os::Reach& reach) const {
  std::vector<std::pair<fs::file_time_type, fs::file_time_type>> dates;
  bool has_a_stamp = false;
  const bool runs_python = std::ranges::any_of(
      reach.paths, [](const auto& each) { return each.first.ends_with(".py"); });
  const auto is_listed = [&](const fs::path& folder) {
    return reach.paths.contains(folder) && reach.paths.at(folder).was(Contact::listed);
  };
  for (const auto& [path, contact] : reach.paths) {
    const auto files = twins_of(path);
    if (!files || contact.is_output || contact.was_missing || has_a_chance_date(path) ||
        !fs::is_regular_file(files->head) || !fs::exists(files->base))
      continue;
    dates.emplace_back(fs::last_write_time(files->base), fs::last_write_time(files->head));
    has_a_stamp = has_a_stamp || !(was_opened(contact) ||
                                   (runs_python && is_listed(fs::path(path).parent_path())));
  }
  std::ranges::sort(dates);
  const auto is_out_of_order = [](const auto& one, const auto& next) {
    return (one.first <=> next.first) != (one.second <=> next.second);
  };
  return !has_a_stamp || std::ranges::adjacent_find(dates, is_out_of_order) == dates.end();
}

bool TwinTrees::is_unaffected(const os::Reach& reach, std::int64_t since, const IsNamed& is_named) {
  const std::set<fs::path> only_searched = folders_only_searched(reach);
  const auto is_harmless = [&](const auto& each) {
    const auto& [path, contact] = each;
    if (contact.is_output) return true;
    const auto paths = twins_of(path);
    return paths ? are_alike(*paths, contact, only_searched)
                 : is_shared_and_steady(path, contact, since);
  };
  try {
    return reach.is_complete && std::ranges::all_of(reach.paths, is_harmless) &&
           !may_have_been_answered(reach) && dates_agree(reach) &&
           are_other_picks_alike(reach, is_named);
  } catch (const fs::filesystem_error&) {
    return false;
  }
}

}  // namespace perfgate::workload
