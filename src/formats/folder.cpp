#include "formats/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/expression.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t deepest_folder = 16;

struct ResultsFile {
  fs::path path;
  bool is_at_the_top = false;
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

std::set<Identity> identities_in(const Results& results) {
  std::set<Identity> all;
  for (const Reading& reading : results.readings) all.insert(reading.identity);
  for (const Absence& absence : results.absences) all.insert(absence.identity);
  return all;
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
      throw Error(fmt::format("the folder {} has no files", quote(folder.string())),
                  "put the results files in it");
    }
    if (files_.empty()) {
      throw Error(
          std::ranges::max(others_, {}, [](auto& it) { return it.lack->holds; }).lack->problem());
    }
    drop_second_renderings();
    drop_what_lies_under_its_like();
    for (const ResultsFile& file : others_) account_for(file);
    number_the_parts();

    std::vector<Results> all;
    all.reserve(files_.size());
    for (ResultsFile& file : files_) all.push_back(std::move(file.results));
    std::ranges::move(unread_, std::back_inserter(all.front().unread));
    if (!left_out_.empty()) {
      all.front().notices.push_back(
          fmt::format("{} in {} added no results, and {} left out, such as {}.",
                      count_of(left_out_.size(), "file"), quote(folder.string()),
                      left_out_.size() == 1 ? "was" : "were",
                      quote(left_out_.front().lexically_relative(folder).string())));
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
      throw Error(fmt::format("the folder {} is nested more than {} deep", quote(folder.string()),
                              deepest_folder),
                  "give the folder that has the results");
    }
    if (is_a_baseline(folder)) {
      const fs::path figures =
          folder / (fs::exists(folder / "sample.json") ? "sample.json" : "estimates.json");
      return add(figures,
                 fmt::format("[{},{}]", read_file(folder / "benchmark.json"), read_file(figures)),
                 false);
    }
    const bool has_a_last_run = is_a_baseline(folder / "new");
    for (const fs::path& item : visible_items(folder)) {
      if (!fs::is_directory(item)) {
        if (!for_the_eye.matches(item.extension().string())) add(item, read_file(item), depth == 0);
      } else if (!has_a_last_run || item.filename() == "new" ||
                 !(is_a_baseline(item) || item.filename() == "change")) {
        walk(item, depth + 1);
      }
    }
  }

  void add(const fs::path& path, const std::string& text, bool is_at_the_top) {
    try {
      files_.push_back(
          {path, is_at_the_top, formats::read(format_, {text, path.string(), good_statuses_})});
    } catch (const NoResults& lack) {
      others_.push_back({path, is_at_the_top, {}, lack});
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
      const std::set<Identity> kept = identities_in(fullest->results);
      for (const ResultsFile* const file : files) {
        if (file != fullest && std::ranges::includes(kept, identities_in(file->results)))
          seconds.insert(file->path);
      }
    }
    std::erase_if(files_, [&](const ResultsFile& file) { return seconds.contains(file.path); });
  }

  // A subfolder that only repeats the benchmarks at the top may hold those of another day.
  void drop_what_lies_under_its_like() {
    if (std::ranges::all_of(files_, &ResultsFile::is_at_the_top)) return;
    std::set<Identity> top;
    for (const ResultsFile& file : files_) {
      if (file.is_at_the_top) top.merge(identities_in(file.results));
    }
    std::erase_if(files_, [&](const ResultsFile& file) {
      const bool repeats =
          !file.is_at_the_top && std::ranges::includes(top, identities_in(file.results));
      if (repeats) left_out_.push_back(file.path);
      return repeats;
    });
  }

  // A file with no results is harmless, unless it has some that were not read, or is named like
  // the others and so is a run that went wrong.
  void account_for(const ResultsFile& other) {
    const NoResults& lack = *other.lack;
    if (stems_.contains(stem_of(other.path)) && other.path.extension() != ".json") return;
    const auto any_file = [&](auto test) { return std::ranges::any_of(files_, test); };
    if (lack.holds == NoResults::Holds::unread_results) {
      const bool is_for_one_class =
          other.path.filename().string().find("-report") != std::string::npos;
      if (is_for_one_class ||
          !any_file([&](auto& file) { return file.results.format == lack.restates; }))
        return unread_.push_back(lack.problem());
    } else if (lack.holds == NoResults::Holds::other_text && any_file([&](const ResultsFile& file) {
                 return file.is_at_the_top == other.is_at_the_top &&
                        file.path.extension() == other.path.extension();
               })) {
      return unread_.push_back(lack.problem());
    }
    left_out_.push_back(other.path);
  }

  // Files that share most of their benchmarks are runs of one part. A name that is in two parts
  // stands for two benchmarks. Files that name their program are told apart by that.
  void number_the_parts() {
    std::map<Identity, std::vector<std::size_t>> parts_with;
    std::vector<std::size_t> sizes;
    for (ResultsFile& file : files_) {
      if (files_.size() == 1 || !file.results.program.empty()) continue;
      const std::set<Identity> own = identities_in(file.results);
      std::map<std::size_t, std::size_t> shared;
      for (const Identity& identity : own) {
        for (const std::size_t part : parts_with[identity]) ++shared[part];
      }
      const auto alike = std::ranges::find_if(shared, [&](const auto& each) {
        return 2 * each.second > std::min(own.size(), sizes[each.first]);
      });
      const std::size_t part = alike == shared.end() ? sizes.size() : alike->first;
      if (part == sizes.size()) sizes.push_back(own.size());
      const auto number = [&](auto& result) {
        std::vector<std::size_t>& parts = parts_with[result.identity];
        const auto place = static_cast<std::size_t>(std::ranges::find(parts, part) - parts.begin());
        if (place == parts.size()) parts.push_back(part);
        if (place > 0) result.identity = numbered(result.identity, result.ordinal = place + 1);
      };
      std::ranges::for_each(file.results.readings, number);
      std::ranges::for_each(file.results.absences, number);
    }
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
      for (const Identity& identity : identities_in(file)) {
        if (*programs.try_emplace(identity, &file.program).first->second != file.program)
          shared.insert(identity);
      }
    }
  }
  for (const std::span<Results> files : sides) {
    for (Results& file : shared.empty() ? files.first(0) : files) {
      const auto qualify = [&](auto& result) {
        std::string& context = result.identity.context;
        if (shared.contains(result.identity)) context = trim(file.program + " " + context);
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
  // Those with settings have to meet the other side's first.
  if (std::ranges::none_of(all.readings, [](const Reading& it) { return it.settings != nullptr; }))
    all.pool_repeats();
  return all;
}

}  // namespace perfgate::formats
