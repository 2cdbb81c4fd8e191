#include "app/review/workload_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/regex.hpp"

namespace perfgate::app {
namespace {

using Benchmarks = std::vector<const config::Benchmark*>;

// Whether the new value of a key can only leave the gate as sharp as it was. Null is not set.
bool is_harmless(const std::string& key, const config::Spelling* was, const config::Spelling* now) {
  static const RE2 has_no_bearing("name|timeout|incremental|inputs|overlay|paths");
  static const RE2 only_checks("expect|same_output|instructions");
  static const RE2 adds_work("metric|for_each|functions|packages|matrix|variants?|only_on");
  static const RE2 lets_through("allow|exclude");
  if (RE2::FullMatch(key, has_no_bearing)) return true;
  if (was == nullptr) return RE2::FullMatch(key, only_checks);
  if (now == nullptr) return RE2::FullMatch(key, lets_through) || key == "only_on";
  return was->whole == now->whole ||
         (RE2::FullMatch(key, adds_work) && std::ranges::includes(now->items, was->items)) ||
         (RE2::FullMatch(key, lets_through) && std::ranges::includes(was->items, now->items));
}

// Such as "command is './app 10', was './app 1000'". Empty if all are harmless.
std::string changed_keys(const config::Spellings& before, const config::Spellings& after) {
  const auto find = [](const config::Spellings& all, const std::string& key) {
    return all.contains(key) ? &all.at(key) : nullptr;
  };
  const auto text = [](const config::Spelling* value) {
    return value != nullptr ? quote(value->whole) : "not set";
  };
  config::Spellings either = before;
  either.insert(after.begin(), after.end());
  std::vector<std::string> changes;
  for (const auto& [key, value] : either) {
    const config::Spelling* const was = find(before, key);
    const config::Spelling* const now = find(after, key);
    if (!is_harmless(key, was, now))
      changes.push_back(fmt::format("{} is {}, was {}", key, text(now), text(was)));
  }
  return join(changes, "; ");
}

// The numbers of each line that the other text lacks, by what stands around them.
std::multimap<std::string, std::vector<double>> numbers_only_in(const std::string& text,
                                                                const std::string& other) {
  static const ByteRegex number(R"((\d+))");
  const auto others = split(other, '\n');
  const std::set<std::string> shared(others.begin(), others.end());
  std::multimap<std::string, std::vector<double>> found;
  for (std::string& line : split(text, '\n')) {
    if (shared.contains(line)) continue;
    std::vector<double> numbers;
    for (const std::string& digits : captures(line, number))
      numbers.push_back(parse_number(digits).value_or(0));
    RE2::GlobalReplace(&line, number, "0");
    found.emplace(std::move(line), std::move(numbers));
  }
  return found;
}

// It is shorter, or a line differs only in numbers of which one fell.
bool looks_smaller(const std::string& was, const std::string& now) {
  if (now.size() < was.size()) return true;
  auto after = numbers_only_in(now, was);
  for (const auto& [words, before] : numbers_only_in(was, now)) {
    const auto same = after.lower_bound(words);
    if (same == after.end() || same->first != words) continue;
    if (!std::ranges::equal(after.extract(same).mapped(), before, std::greater_equal()))
      return true;
  }
  return false;
}

class WorkloadReview {
 public:
  WorkloadReview(const Sides<CommittedConfig>& configs, const config::Plan& base,
                 const config::Plan& own, fs::path folder)
      : configs_(configs), base_(base), own_(own), folder_(std::move(folder)) {}

  std::vector<WorkloadChange> find() {
    Benchmarks all;
    std::map<std::string, const config::Benchmark*> own_tables;
    for (const config::Benchmark& each : own_.benchmarks)
      own_tables.emplace(each.table_name(), &each);
    std::map<std::pair<std::string, std::string>, Benchmarks>
        tables;  // By the old name and the new.
    for (const config::Benchmark& old : base_.benchmarks) {
      all.push_back(&old);
      const config::Benchmark* const now = own_.successor_of(old, base_);
      const std::string& name = (now != nullptr ? *now : old).table_name();
      if (own_tables.contains(name)) tables[{old.table_name(), name}].push_back(&old);
    }
    for (const auto& [names, old] : tables) review_table(old, *own_tables.at(names.second));
    if (const std::string keys = changed_keys(base_.build_keys, own_.build_keys); !keys.empty())
      add(all, fmt::format("Under [build], {}. Both sides were built that way.", keys));
    if (const auto file = smaller_file(base_.build.overlay_globs(), true)) {
      add(all,
          fmt::format("{} may do less work than on base, and the overlay gave both sides head's.",
                      quote(*file)));
    }
    return std::move(found_);
  }

 private:
  void add(const Benchmarks& benchmarks, std::string text) {
    found_.push_back({benchmarks, std::move(text)});
  }

  void review_table(const Benchmarks& old, const config::Benchmark& now) {
    const std::string name = quote(now.table_name());
    config::Spellings keys = own_.benchmark_keys.at(now.table_name());
    // What a harness leaves out counts as policy.
    if (!now.excluded.empty()) keys.erase("exclude");
    const std::string changes =
        changed_keys(base_.benchmark_keys.at(old.front()->table_name()), keys);
    if (!changes.empty()) {
      add(old,
          fmt::format("The change may have shrunk the work of {}: {}. Both sides ran that way.",
                      name, changes));
    }
    if (const auto file = dropped_path(old.front()->paths, now.paths)) {
      add(old, fmt::format("The change narrows the 'paths' of {}: from now on, a change to {} will "
                           "not be measured.",
                           name, quote(*file)));
    }
    if (!now.files || now.files->inputs_from != Side::head) return;
    if (const auto file = smaller_file(now.files->globs, false)) {
      add(old, fmt::format("The input {} of {} is smaller than on base, and both sides got head's.",
                           quote(*file), name));
    }
  }

  [[nodiscard]] auto matcher_of(std::vector<std::string> globs) const {
    for (std::string& glob : globs) glob = glob_under(folder_, glob);
    return [globs = std::move(globs)](const std::string& path) {
      return std::ranges::any_of(globs, [&](const auto& glob) { return path_matches(glob, path); });
    };
  }

  [[nodiscard]] std::optional<std::string> dropped_path(const std::vector<std::string>& was,
                                                        const std::vector<std::string>& now) const {
    if (now.empty() || was == now) return std::nullopt;
    const auto was_covered = matcher_of(was);
    const auto is_covered = matcher_of(now);
    for (const auto& [path, file] : configs_.head.files()) {
      if ((was.empty() || was_covered(path)) && !is_covered(path) &&
          fs::path(path).filename() != own_.file.filename())
        return path;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> smaller_file(const std::vector<std::string>& globs,
                                                        bool or_removed) const {
    if (globs.empty()) return std::nullopt;
    const git::Snapshot& head = configs_.head.files();
    const auto is_covered = matcher_of(globs);
    for (const auto& [path, file] : configs_.base.files()) {
      const auto now = head.find(path);
      if ((now != head.end() && now->second == file) || !is_covered(path)) continue;
      if (now == head.end() ? or_removed
                            : looks_smaller(git::read(configs_.base.files(), path).value_or(""),
                                            git::read(head, path).value_or("")))
        return path;
    }
    return std::nullopt;
  }

  const Sides<CommittedConfig>& configs_;
  const config::Plan& base_;
  const config::Plan& own_;
  fs::path folder_;
  std::vector<WorkloadChange> found_;
};

}  // namespace

std::vector<WorkloadChange> find_workload_changes(const Sides<CommittedConfig>& configs,
                                                  const fs::path& folder) {
  Sides<const config::Plan*> plans{};
  try {
    for (const Side side : both_sides) {
      if (const auto& plan = configs[side].plan()) plans[side] = &*plan;
    }
  } catch (const Error&) {
    return {};  // A broken config of head's is not the one in use.
  }
  if (plans.base == nullptr || plans.head == nullptr) return {};
  return WorkloadReview(configs, *plans.base, *plans.head, folder).find();
}

}  // namespace perfgate::app
