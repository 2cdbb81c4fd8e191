#include "workspace/footprint/toolchain.hpp"

#include <unistd.h>

#include <algorithm>

#include "os/files.hpp"
#include "util/lists.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {
namespace {

std::vector<fs::path> items_in(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
}

std::vector<fs::path> folders_of_libraries() {
  std::vector<fs::path> folders{"/usr/share/pkgconfig", "/usr/lib/python3/dist-packages"};
  for (const fs::path top : {"/usr", "/usr/local"}) {
    for (const char* const name : {"include", "lib", "lib64"}) {
      folders.insert(folders.end(), {top / name, top / name / "pkgconfig"});
      for (const fs::path& item : items_in(top / name)) {
        if (contains(item.filename().string(), "-linux-"))
          folders.insert(folders.end(), {item, item / "pkgconfig"});
      }
    }
  }
  return folders;
}

// "zstd" for libzstd.so, zstd.h and -lzstd.
std::string library_name(std::string word) {
  word.erase(std::min(word.find('.', 1), word.size()));
  return word.substr(word.starts_with("lib") ? 3 : word.starts_with("-l") ? 2 : 0);
}

// Those that have come, gone or changed.
template <class Sorted>
Sorted changes_between(const Sorted& before, const Sorted& now) {
  Sorted changed;
  std::ranges::set_symmetric_difference(before, now, std::inserter(changed, changed.end()));
  return changed;
}

// A tool may call a program that no file names, as make does cc. So a program counts if it hides
// one that the build used, if it is a link to something else now, or if it is the user's own.
bool may_have_been_used(const fs::path& program, const Footprint& footprint, const Toolchain& now) {
  const Texts& before = footprint.toolchain.programs;
  if (before.contains(program) && now.programs.contains(program))
    return fs::is_symlink(program) || !belongs_to_the_system(program);
  return std::ranges::any_of(before, [&](const auto& each) {
    std::error_code missing;
    return fs::path(each.first).filename() == program.filename() &&
           footprint.read.contains(fs::canonical(each.first, missing));
  });
}

// The first word of `text` that names one of the programs or the libraries.
std::optional<std::string> first_named(const std::string& text, const Paths& programs,
                                       const Paths& libraries) {
  static const ByteRegex word(R"(([\w+.-]+))");
  for (const std::string& each : captures(text, word)) {
    if (programs.contains(each) || libraries.contains(library_name(each))) return each;
  }
  return std::nullopt;
}

}  // namespace

Toolchain survey_toolchain(const Environment& environment) {
  Toolchain found;
  for (const fs::path& folder : folders_of_libraries()) {
    for (const fs::path& item : items_in(folder)) {
      // A build links to libz.so; libz.so.1 only serves programs that are built already.
      if (!contains(item.string(), ".so.")) found.libraries.insert(library_name(item.filename()));
    }
  }
  const fs::path self = os::this_program_path().filename();
  for (const fs::path folder : split(value_at(environment, "PATH", "/usr/bin:/bin"), ':')) {
    std::error_code missing;
    if (!folder.is_absolute()) continue;
    for (const fs::path& item : items_in(fs::canonical(folder, missing))) {
      const std::string state = size_and_date_of(item);
      if (!state.empty() && access(item.c_str(), X_OK) == 0 && item.filename() != self)
        found.programs[item] = git::hash_text(state).substr(0, 8);
    }
  }
  for (const char* const list : {"/var/lib/dpkg/status", "/lib/apk/db/installed",
                                 "/var/lib/rpm/rpmdb.sqlite", "/etc/ld.so.cache"}) {
    const Mark mark = Mark::of(list);
    found.packages += mark.hash.empty() ? mark.size_and_date : mark.hash;
  }
  return found;
}

std::optional<std::string> changed_tool(const Footprint& footprint, const Toolchain& now,
                                        const config::Build& build, const fs::path& tree) {
  Paths programs;
  for (const auto& [path, state] : changes_between(footprint.toolchain.programs, now.programs)) {
    if (may_have_been_used(path, footprint, now)) return path;
    programs.insert(fs::path(path).filename());
  }
  const Paths libraries = changes_between(footprint.toolchain.libraries, now.libraries);
  if (programs.empty() && libraries.empty()) return std::nullopt;

  auto files = transformed(footprint.sources, [&](const auto& each) { return tree / each.first; });
  for (const auto& [file, mark] : footprint.read) files.emplace_back(file);
  static const ByteRegex runs_nothing(R"(/include/|\.(c|cc|cpp|cxx|h|hh|hpp)$)");
  auto found = first_named(build.command.text(), programs, libraries);
  for (auto file = files.begin(); !found && file != files.end(); ++file)
    found = first_named(text_of(*file),
                        RE2::PartialMatch(file->string(), runs_nothing) ? Paths() : programs,
                        libraries);
  return found;
}

bool used_more_of_the_system(const Footprint& one, const Footprint& than) {
  return std::ranges::any_of(one.read, [&](const auto& file) {
    return file.first.starts_with("/usr/") && !than.read.contains(file.first);
  });
}

}  // namespace perfgate::workspace
