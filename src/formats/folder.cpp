#include "formats/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/expression.hpp"
#include "formats/log/signs.hpp"
#include "os/signals.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t deepest_folder = 16;

struct ResultsFile {
  fs::path path;
  Results results;
  std::optional<NoResults> lack;
};

// Equal for renderings of the same results, such as A.json and A.txt, or those that
// BenchmarkDotNet calls A-report-full.json and A-report-github.md.
std::string stem_of(const fs::path& file) {
  static const RE2 ending(
      R"((-report(-(full|brief|compressed|github|default|console))*|-measurements)?\.(json|xml|txt|log|out|csv|md)$)");
  std::string stem = file;
  RE2::Replace(&stem, ending, "");
  return stem;
}

std::set<std::pair<Identity, std::string>> figures_in(const Results& results) {
  std::set<std::pair<Identity, std::string>> all;
  for (const Reading& reading : results.readings)
    all.emplace(reading.identity, reading.metric.name);
  for (const Absence& absence : results.absences)
    all.emplace(absence.identity, absence.metric.name);
  return all;
}

// Runs of one thing differ in a number, a letter or an id, as run1.csv and run2.csv do. Parts of a
// run differ in words, as list.csv and map.csv do, and may use one name for different benchmarks.
void label_with_its_file(Results& results, fs::path file) {
  static const RE2 of_a_run(
      R"((?i)[0-9a-f]*\d[0-9a-f]{5,}|\b[0-9a-f]*\d[0-9a-f]*\b|\d+|\b(base|head|[a-z])\b)");
  static const RE2 gaps(R"(^[-./ ]+|[-./ ]+$|([-./ ])[-./ ]+)");
  std::string label = replace_all(file.replace_extension(), "_", "-");
  RE2::GlobalReplace(&label, of_a_run, "");
  RE2::GlobalReplace(&label, gaps, R"(\1)");
  std::map<std::shared_ptr<const Settings>, std::shared_ptr<const Settings>> labelled;
  for (Reading& reading : results.readings) {
    auto& replacement = labelled[reading.settings];
    if (!replacement) {
      Settings settings = reading.settings ? *reading.settings : Settings();
      settings[file_setting] = clean_line(label);
      replacement = std::make_shared<const Settings>(std::move(settings));
    }
    reading.settings = replacement;
  }
}

std::size_t values_in(const Results& results) {
  std::size_t count = 0;
  for (const Reading& reading : results.readings) count += reading.values.size();
  return count;
}

class FolderReader {
 public:
  FolderReader(const std::string& format, const std::vector<int>& good_statuses)
      : format_(format), good_statuses_(good_statuses) {}

  std::vector<Results> read(const fs::path& folder) && {
    walk(folder, 0);
    if (files_.empty() && others_.empty()) {
      throw Error(fmt::format("the folder {} has no files", quote(folder)),
                  "put the results files in it");
    }
    if (files_.empty()) {
      throw Error(
          std::ranges::max(others_, {}, [](auto& it) { return it.lack->holds; }).lack->problem());
    }
    drop_second_renderings();
    NamesRead names;
    for (const ResultsFile& file : files_) names.add(file.results);
    for (const ResultsFile& file : others_) account_for(file, names);

    std::vector<Results> all = transformed(files_, [&](ResultsFile& file) {
      label_with_its_file(file.results, file.path.lexically_relative(folder));
      return std::move(file.results);
    });
    std::ranges::move(unread_, std::back_inserter(all.front().unread));
    if (!left_out_.empty()) {
      all.front().notices.push_back(fmt::format(
          "{} in {} had no results, and {} left out, such as {}.",
          count_of(left_out_.size(), "file"), quote(folder), left_out_.size() == 1 ? "was" : "were",
          quote(left_out_.front().lexically_relative(folder))));
    }
    return all;
  }

 private:
  // Criterion keeps each baseline of a benchmark in a folder, and its last run in "new".
  static bool is_a_baseline(const fs::path& folder) {
    return fs::exists(folder / "benchmark.json") &&
           (fs::exists(folder / "sample.json") || fs::exists(folder / "estimates.json"));
  }

  void walk(const fs::path& folder, std::size_t depth) {
    static const Expression for_the_eye(R"((?i)\.(html?|svg|png|jpe?g|pdf|css|js|r))");
    if (depth > deepest_folder) {
      throw Error(
          fmt::format("the folder {} is nested more than {} deep", quote(folder), deepest_folder),
          "give the folder that has the results");
    }
    if (is_a_baseline(folder)) {
      const fs::path figures =
          folder / (fs::exists(folder / "sample.json") ? "sample.json" : "estimates.json");
      return add(figures,
                 fmt::format("[{},{}]", read_file(folder / "benchmark.json"), read_file(figures)));
    }
    const bool has_a_last_run = is_a_baseline(folder / "new");
    for (const fs::path& item : visible_items(folder)) {
      if (!fs::is_directory(item)) {
        if (!for_the_eye.matches(item.extension().string())) add(item, read_file(item));
      } else if (!has_a_last_run || item.filename() == "new" ||
                 !(is_a_baseline(item) || item.filename() == "change")) {
        walk(item, depth + 1);
      }
    }
  }

  void add(const fs::path& path, const std::string& text) {
    os::throw_if_interrupted();
    try {
      files_.push_back({path, formats::read(format_, {text, path.string(), good_statuses_})});
    } catch (const NoResults& lack) {
      others_.push_back({path, {}, lack});
    }
  }

  // The one with the most values stays.
  void drop_second_renderings() {
    std::map<std::string, std::vector<ResultsFile*>> alike;
    for (ResultsFile& file : files_) alike[stem_of(file.path)].push_back(&file);
    std::set<fs::path> seconds;
    for (auto& [stem, files] : alike) {
      stems_.insert(stem);
      if (files.size() == 1) continue;
      const ResultsFile* const fullest =
          std::ranges::max(files, {}, [](const ResultsFile* it) { return values_in(it->results); });
      const auto kept = figures_in(fullest->results);
      for (const ResultsFile* const file : files) {
        if (file != fullest && std::ranges::includes(kept, figures_in(file->results)))
          seconds.insert(file->path);
      }
    }
    std::erase_if(files_, [&](const ResultsFile& file) { return seconds.contains(file.path); });
  }

  // A file with no results is harmless, unless it has some that were not read, or is named like
  // the others and so is a run that went wrong.
  void account_for(const ResultsFile& other, const NamesRead& names) {
    const NoResults& lack = other.lack.value();
    const bool has_a_sibling = stems_.contains(stem_of(other.path));
    const bool is_for_one_class = contains(other.path.filename().string(), "-report") &&
                                  names.covers({.restates = "benchmarkdotnet"});
    if (is_for_one_class && !has_a_sibling) return unread_.push_back(lack.problem());
    if (lack.holds == NoResults::Holds::look_alikes) {
      const auto lost =
          std::ranges::find_if(lack.look_alikes, [&](auto& it) { return !names.covers(it); });
      if (lost != lack.look_alikes.end()) return unread_.push_back(lost->problem);
      if (lack.look_alikes.empty() && !has_a_sibling) unread_.push_back(lack.problem());
      return;
    }
    const auto is_alike = [&](const ResultsFile& file) {
      return file.path.extension() == other.path.extension() &&
             std::ranges::distance(file.path) == std::ranges::distance(other.path);
    };
    if (lack.holds == NoResults::Holds::other_text && std::ranges::any_of(files_, is_alike))
      return unread_.push_back(lack.problem());
    if (!has_a_sibling) left_out_.push_back(other.path);
  }

  const std::string& format_;
  const std::vector<int>& good_statuses_;
  std::vector<ResultsFile> files_;
  std::vector<ResultsFile> others_;
  std::set<std::string> stems_;
  std::vector<Problem> unread_;
  std::vector<fs::path> left_out_;
};

}  // namespace

std::vector<Results> read_folder(const std::string& format, const fs::path& folder,
                                 const std::vector<int>& good_statuses) {
  return FolderReader(format, good_statuses).read(folder);
}

void keep_programs_apart(const std::vector<std::span<Results>>& sides) {
  std::set<Identity> shared;
  for (const std::span<Results> files : sides) {
    if (std::ranges::all_of(files,
                            [&](const Results& it) { return it.program == files.front().program; }))
      continue;
    std::map<Identity, const std::string*> programs;
    for (const Results& file : files) {
      for (const auto& [identity, metric] : figures_in(file)) {
        if (*programs.try_emplace(identity, &file.program).first->second != file.program)
          shared.insert(identity);
      }
    }
  }
  for (const std::span<Results> files : sides) {
    for (Results& file : files) {
      const auto qualify = [&](auto& result) {
        std::string& context = result.identity.context;
        if (shared.contains(result.identity)) context = trim(join({file.program, context}, " "));
      };
      std::ranges::for_each(file.readings, qualify);
      std::ranges::for_each(file.absences, qualify);
    }
  }
}

Results as_one_run(std::vector<Results> files) {
  keep_programs_apart({files});
  Results all = std::move(files.front());
  for (Results& file : std::span(files).subspan(1)) {
    std::ranges::move(file.readings, std::back_inserter(all.readings));
    std::ranges::move(file.absences, std::back_inserter(all.absences));
    std::ranges::move(file.unread, std::back_inserter(all.unread));
  }
  return all;
}

}  // namespace perfgate::formats
