#include "config/expand/expand_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/expand/file_glob.hpp"
#include "config/expand/placeholders.hpp"

namespace perfgate::config {
namespace {

// Cleaning a name up could make two alike.
std::string name_for(const std::string& path) {
  if (clean_line(path) == path) return path;
  std::string name;
  for (const char letter : path) {
    name += letter >= ' ' && letter <= '~'
                ? std::string(1, letter)
                : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
  }
  return name;
}

class Expander {
 public:
  explicit Expander(const FileSources& sources) : sources_(sources) {}

  void add(const Benchmark& entry) {
    if (!entry.files) return keep(entry);
    Benchmark model = entry;
    model.files.reset();
    model.definition.clear();
    try {
      for (const std::string& text : entry.files->globs) {
        const FileGlob glob(text);
        if (!(entry.files->inputs_from
                  ? add_corpus(model, *entry.files, glob, *entry.files->inputs_from)
                  : add_parts(model, *entry.files, glob))) {
          throw Error(
              fmt::format("{} matches no {}", quote(text), entry.files->wanted),
              "give a glob relative to perfgate.toml, of files that head has and 'exclude' leaves");
        }
      }
    } catch (const Error& error) {
      throw Error(entry.files->where + ": " + error.what(), error.fix());
    }
  }

  Expansion take() { return std::move(out_); }

 private:
  struct Origin {
    std::string entry;
    fs::path file;
    bool operator==(const Origin&) const = default;
  };

  // Two globs of one benchmark may find the same file.
  void keep(Benchmark benchmark, const fs::path& file = {}) {
    const Origin origin{file.empty() ? benchmark.name : benchmark.lineage.entry,
                        (sources_.folder / file).lexically_normal()};
    const auto [first, is_new] = origins_by_name_.try_emplace(benchmark.name, origin);
    if (!is_new && first->second == origin) return;
    if (!is_new && first->second.entry == origin.entry) {
      throw Error(fmt::format("{} and {} would both be named {}", quote(first->second.file),
                              quote(origin.file), quote(benchmark.name)),
                  "give each glob a [[benchmark]] of its own, or use one glob from a folder above");
    }
    if (!is_new) throw Error("two benchmarks are named " + quote(benchmark.name), "rename one");
    if (out_.benchmarks.size() == most_benchmarks) throw too_many();
    out_.benchmarks.push_back(std::move(benchmark));
  }

  static Error too_many() { return {too_many_benchmarks, "narrow the glob, or the matrix"}; }

  // Empty if it lies outside the repository, or there are no snapshots.
  [[nodiscard]] std::optional<fs::path> root_in_tree(const FileGlob& glob) const {
    const fs::path root = (sources_.folder_in_tree / glob.root() / ".").lexically_normal();
    if (sources_.files.head == nullptr || root.is_absolute() || *root.begin() == "..")
      return std::nullopt;
    return root;
  }

  // From a side's snapshot, or with no side from the disk.
  [[nodiscard]] std::vector<std::string> matches(const FileSet& files, const FileGlob& glob,
                                                 std::optional<Side> side) const {
    const auto root = root_in_tree(glob);
    if (side && !root) return {};
    auto found = side ? glob.matches_in(*sources_.files[*side], root.value_or(""))
                      : glob.matches_on_disk(sources_.folder / glob.root(), 10 * most_benchmarks);
    std::erase_if(found, [&](const std::string& path) {
      return std::ranges::any_of(files.excludes, [&](const std::string& exclude) {
        return path_matches(exclude, path) ||
               path_matches(fs::path(exclude).lexically_normal(), glob.root() / path) ||
               name_matches(exclude, fs::path(path).filename());
      });
    });
    if (found.size() > most_benchmarks) throw too_many();
    return found;
  }

  // Where the commands find the glob's root. If the sides' files differ, that is in a copy.
  fs::path share_inputs(const FileGlob& glob, const std::vector<std::string>& paths, Side from) {
    const fs::path root = root_in_tree(glob).value_or("");
    const git::Snapshot& source = *sources_.files[from];
    // A folder of inputs is taken whole, for what they include. One that holds the config holds the
    // program too.
    const bool is_own_folder = !path_within(sources_.folder_in_tree / ".", root) && root != ".";
    git::Snapshot wanted = is_own_folder ? files_under(source, root) : git::Snapshot();
    for (const std::string& path : paths)
      wanted.merge(git::files_behind(source, (root / path).lexically_normal()));
    const git::Snapshot& others = *sources_.files[other(from)];
    git::Snapshot unwanted = is_own_folder ? files_under(others, root) : git::Snapshot();
    std::erase_if(unwanted, [&](const auto& file) { return source.contains(file.first); });
    if (unwanted.empty() && std::ranges::all_of(wanted, [&](const auto& file) {
          const auto same = others.find(file.first);
          return same != others.end() && same->second == file.second;
        })) {
      return glob.root();
    }
    out_.inputs[from].merge(wanted);
    out_.stale_inputs[from].merge(unwanted);
    add_once(out_.notices, fmt::format("The inputs in {} differ between the sides; both get {}'s.",
                                       quote((root / "").lexically_normal()), name_of(from)));
    fs::path top;
    for (const fs::path& part : sources_.folder_in_tree) top /= part.empty() ? "" : "..";
    return top / sources_.inputs_folder / name_of(from) / root;
  }

  // `list` reads the disk, and so shows them.
  void note_files_left_out(const FileSet& files, const FileGlob& glob, Side from,
                           const std::vector<std::string>& tracked) {
    auto others = matches(files, glob, std::nullopt);
    std::erase_if(
        others, [&](const std::string& path) { return std::ranges::binary_search(tracked, path); });
    if (others.empty()) return;
    add_once(out_.notices,
             fmt::format("The corpus leaves out {} on your disk that {} does not have, such as {}. "
                         "Give ignored files a glob of their own.",
                         count_of(others.size(), "file"), name_of(from),
                         quote(glob.root() / others.front())));
  }

  bool add_corpus(const Benchmark& model, const FileSet& files, const FileGlob& glob, Side from) {
    auto paths = matches(files, glob, from);
    const bool is_tracked = !paths.empty();
    if (is_tracked) note_files_left_out(files, glob, from, paths);
    if (!is_tracked) paths = matches(files, glob, std::nullopt);
    const fs::path on_disk = (sources_.folder / glob.root() / "").lexically_normal();
    const fs::path root = is_tracked ? share_inputs(glob, paths, from) : on_disk;
    const bool is_outside = glob.root().is_absolute() || glob.root().string().starts_with("../");
    const fs::path shown = is_outside ? on_disk.parent_path().filename() : glob.root();
    const auto on_base = is_tracked ? matches(files, glob, Side::base) : paths;

    const auto named = [&](const std::string& path) {
      Benchmark one = model;
      one.lineage.entry = model.name;
      one.name += "/" + name_for(shown / path);
      one.lineage.is_in_corpus = true;
      return one;
    };
    for (const std::string& path : paths) {
      Benchmark one = named(path);
      one.lineage.is_new = !std::ranges::binary_search(on_base, path);
      const fs::path file = (root / path).lexically_normal();
      const std::string stem = file.stem();
      fill_placeholders(
          one, {{"file", path_for_command(file, model.kind->working_folder())}, {"stem", stem}},
          {{"file", file}, {"stem", stem}}, true);
      keep(std::move(one), glob.root() / path);
    }
    for (const std::string& path : on_base) {
      if (!std::ranges::binary_search(paths, path))
        out_.removed.push_back(named(path).main_subject());
    }
    return !paths.empty();
  }

  // Each side has its own file, which may hold the code under test.
  bool add_parts(const Benchmark& model, const FileSet& files, const FileGlob& glob) {
    if (glob.root().is_absolute()) {
      throw Error("its glob is an absolute path, and each side compiles its own files",
                  "give a glob relative to perfgate.toml");
    }
    std::map<std::string, Sides<std::string>> texts;
    for (const Side side : both_sides) {
      const git::Snapshot* const snapshot = sources_.files[side];
      for (const std::string& path :
           matches(files, glob, snapshot != nullptr ? std::optional(side) : std::nullopt)) {
        const fs::path file = glob.root() / path;
        texts[path][side] =
            snapshot != nullptr
                ? git::read(*snapshot, (sources_.folder_in_tree / file).lexically_normal())
                      .value_or("")
                : read_file(sources_.folder / file);
      }
    }
    std::vector<SourceFile> found;
    std::vector<std::string> names;
    for (auto& [path, text] : texts) {
      found.push_back({glob.root() / path, std::move(text), ++source_files_});
      names.push_back(name_for(path));
    }
    bool any = false;
    for (Part& part : model.kind->parts_of(found, sources_.folder)) {
      Benchmark one = model;
      one.name += fmt::format("/{}/{}", names[part.file], part.name);
      one.kind = std::move(part.kind);
      one.lineage.entry = model.name;
      one.lineage.is_new = !part.is_on.base;
      any = any || part.is_on.head;
      if (part.is_on.head) {
        keep(std::move(one), found[part.file].path);
      } else {
        out_.removed.push_back(one.main_subject());
      }
    }
    return any;
  }

  const FileSources& sources_;
  Expansion out_;
  std::map<std::string, Origin> origins_by_name_;
  std::size_t source_files_ = 0;
};

}  // namespace

std::string path_for_command(const fs::path& path, const fs::path& cwd) {
  if (path.is_absolute()) return path;
  if (!path_within(cwd.empty() ? "." : cwd, ".")) {
    throw Error("'cwd' lies outside the config's folder, and so has no path to " + quote(path),
                "give a 'cwd' inside it, or none");
  }
  const std::string text = cwd.empty() ? path : path.lexically_relative(cwd.lexically_normal());
  return text.starts_with('-') ? "./" + text : text;
}

Expansion expand_files(const std::vector<Benchmark>& benchmarks, const FileSources& sources) {
  Expander expander(sources);
  for (const Benchmark& benchmark : benchmarks) expander.add(benchmark);
  return expander.take();
}

}  // namespace perfgate::config
