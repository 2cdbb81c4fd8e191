#include "workspace/overlay/benchmark_sources.hpp"

#include <algorithm>
#include <deque>

#include "util/regex.hpp"
#include "util/text.hpp"
#include "workspace/overlay/edits.hpp"
#include "workspace/tree/file_roles.hpp"

// Library code that both sides take from head would hide its own slowdown, so a file counts only
// if its name, its content and the rest of the project all say that it is a benchmark's.
namespace perfgate::workspace {
namespace {

struct SourcePatterns {
  explicit SourcePatterns(const config::SourceSign& sign)
      : file(sign.file),
        definition(sign.definition),
        helper(sign.helper),
        holds_its_code(sign.holds_its_code) {}

  ByteRegex file;
  ByteRegex definition;
  ByteRegex helper;
  bool holds_its_code;
};

class SourceFinder {
 public:
  SourceFinder(const git::Snapshot& base, const git::Snapshot& head,
               const std::vector<config::SourceSign>& signs, const fs::path& folder)
      : sides_{&base, &head}, top_(folder.empty() ? "" : folder.string() + "/") {
    for (const config::SourceSign& sign : signs) signs_.emplace_back(sign);
  }

  BenchmarkSources find() {
    BenchmarkSources found;
    // Alone, these could only break base's build: a new test of a new function, say.
    Paths followers;
    for (const std::string& path : differences(*sides_.base, *sides_.head)) {
      if (!is_plain_and_ours(path)) continue;
      const bool is_on_both = sides_.base->contains(path) && sides_.head->contains(path);
      if (sign_in(path) != nullptr) {
        if (is_for_a_harness(path) &&
            uses_any(path, [&](const std::string& other) { return !is_for_a_harness(other); })) {
          (sides_.head->contains(path) ? found.own : followers).insert(path);
        } else if (is_on_both) {
          found.mixed.insert(path);
        }
        continue;
      }
      const Role role = role_of(path);
      if (role == Role::unclear && is_on_both) found.mixed.insert(path);
      if (role != Role::helper && role != Role::shared_helper) continue;
      const bool leads =
          is_on_both &&
          (role == Role::helper || !is_source(path) ||
           !edit_between(git::read(*sides_.base, path).value_or(""), text_at(path)).only_adds());
      (leads ? found.own : followers).insert(path);
    }
    if (!found.own.empty()) found.own.merge(followers);
    return found;
  }

 private:
  // Of a file that defines no benchmarks. A shared helper serves tests too.
  enum class Role { none, helper, shared_helper, unclear };

  Role role_of(const std::string& path) {
    static const ByteRegex named_as_a_helper(
        R"((?i)(^|/)(_?(common|util(s|ities)?|helpers?|support|fixtures?|factories|test|data(sets?)?|inputs?|)"
        R"(param(eter)?s|sizes?|const(ant)?s|config|settings|gen(erat[a-z]+)?|workloads?|bench(mark)?)-?)+(/mod)?\.\w+$)");
    static const ByteRegex of_a_library(R"((^|/)(src|lib|include)/|\.go$)");
    if (is_their_helper(path)) return Role::shared_helper;
    if (RE2::PartialMatch(from_top(path), of_a_library)) return Role::none;
    const bool helps = !is_source(path) || RE2::PartialMatch(path, named_as_a_helper);
    if (lies_in_their_folder(path)) return helps ? Role::helper : Role::unclear;
    if (is_theirs_among_tests(path)) return helps ? Role::shared_helper : Role::unclear;
    return Role::none;
  }

  [[nodiscard]] bool is_theirs_among_tests(const std::string& path) const {
    static const ByteRegex of_tests(R"(((?:.*/)?(?:tests?|__tests__)/).*)");
    std::string folder;
    if (!RE2::FullMatch(from_top(path), of_tests, &folder)) return false;
    const fs::path file = path;
    const ByteRegex name(
        R"(\b)" + RE2::QuoteMeta((is_source(path) ? file.stem() : file.filename()).string()) +
        R"(\b)");
    return any_under((path.starts_with(top_) ? top_ : "") + folder, [&](const std::string& each) {
      return (is_for_a_harness(each) || (is_source(each) && is_their_helper(each))) &&
             RE2::PartialMatch(text_at(each), name);
    });
  }

  [[nodiscard]] bool is_plain_and_ours(const std::string& path) const {
    return !is_vendored(from_top(path)) && !is_build_file(path) && !is_prose(path) &&
           std::ranges::all_of(both_sides, [&](Side side) {
             const auto file = sides_[side]->find(path);
             return file == sides_[side]->end() || (file->second.kind != git::FileKind::link &&
                                                    file->second.store->prefix.empty());
           });
  }

  // The folders that hold the whole project say nothing of a file in it.
  [[nodiscard]] std::string from_top(const std::string& path) const {
    return path.substr(path.starts_with(top_) ? top_.size() : 0);
  }

  [[nodiscard]] std::string text_at(const std::string& path) const {
    return git::read(*(sides_.head->contains(path) ? sides_.head : sides_.base), path).value_or("");
  }

  // Null unless the file defines benchmarks on a side.
  [[nodiscard]] const SourcePatterns* sign_in(const std::string& path) const {
    const auto found = std::ranges::find_if(signs_, [&](const SourcePatterns& sign) {
      return RE2::PartialMatch(path, sign.file) && std::ranges::any_of(both_sides, [&](Side side) {
               return RE2::PartialMatch(git::read(*sides_[side], path).value_or(""),
                                        sign.definition);
             });
    });
    return found == signs_.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool is_for_a_harness(const std::string& path) const {
    const auto [known, is_new] = verdicts_.try_emplace(path);
    const SourcePatterns* const sign = is_new && is_named_for_them(path) ? sign_in(path) : nullptr;
    if (sign != nullptr) known->second = !sign->holds_its_code;
    return known->second;
  }

  [[nodiscard]] bool is_named_for_them(const std::string& path) const {
    static const ByteRegex name(
        R"((^|/)((micro)?bench(es|marks?|marking)?|perf|tests?|jmh)/|)"
        R"(((^|[^A-Za-z]|micro)(bench|(perf|tests?|micro|speed)[^a-z/])|Bench|Test|Perf[A-Z.])[^/]*$)");
    return RE2::PartialMatch(from_top(path), name);
  }

  // Whether the file uses one of head's other sources that `counts`. In some languages it need not
  // name that source.
  template <class Counts>
  bool uses_any(const std::string& path, Counts counts) const {
    static const ByteRegex needs_no_import(R"(\.(go|rs|java|kt|scala)$)");
    static const ByteRegex prototype(R"((?m)^(extern|\w[\w:<>*& ]* [*&]*\w+\([^(){}=]*\);))");
    static const ByteRegex import(R"((?m)^(.*\b(?:include|import|from|require)\b.*))");
    static const ByteRegex word(R"(([\w-]+))");
    const std::string text = text_at(path);
    const bool imports_nothing = RE2::PartialMatch(path, needs_no_import);
    const bool declares_functions = !imports_nothing && RE2::PartialMatch(text, prototype);
    std::set<std::string> names;
    for (const std::string& line : captures(text, import))
      std::ranges::copy(captures(line, word), std::inserter(names, names.end()));
    for (const char* const harness : {"benchmark", "include"}) names.erase(harness);
    return std::ranges::any_of(*sides_.head, [&](const auto& file) {
      const fs::path other = file.first;
      const bool may_use_it = imports_nothing
                                  ? other.extension() == fs::path(path).extension()
                                  : names.contains(other.stem()) ||
                                        names.contains(other.parent_path().filename()) ||
                                        (declares_functions && is_compiled_source(other));
      return may_use_it && other != path && is_source(other) && !is_vendored(from_top(other)) &&
             counts(other);
    });
  }

  template <class Test>
  bool any_under(const std::string& folder, Test test) const {
    for (auto file = sides_.head->lower_bound(folder);
         file != sides_.head->end() && file->first.starts_with(folder); ++file) {
      if (test(file->first)) return true;
    }
    return false;
  }

  [[nodiscard]] bool has_benchmarks(const std::string& folder) const {
    return any_under(folder, [&](const std::string& path) { return is_for_a_harness(path); });
  }

  // Such a folder is for benchmarks alone if they measure code that lies outside it.
  bool lies_in_their_folder(const std::string& path) {
    static const ByteRegex theirs(R"(((?:.*/)?(?:micro)?bench(?:es|marks?|marking)?/).*)");
    std::string folder;
    if (!RE2::FullMatch(from_top(path), theirs, &folder)) return false;
    if (path.starts_with(top_)) folder.insert(0, top_);
    // In a Python package, "benchmark" may be a part of the library.
    if (folder.ends_with("benchmark/") &&
        sides_.head->contains((fs::path(folder) / "../__init__.py").lexically_normal()))
      return false;
    const auto [known, is_new] = folders_.try_emplace(folder);
    const auto uses_the_outside = [&](const std::string& each) {
      return is_source(each) &&
             uses_any(each, [&](const std::string& other) { return !other.starts_with(folder); });
    };
    if (is_new) known->second = has_benchmarks(folder) && any_under(folder, uses_the_outside);
    return known->second;
  }

  [[nodiscard]] bool is_their_helper(const std::string& path) const {
    return std::ranges::any_of(signs_, [&](const SourcePatterns& sign) {
      std::string folder;
      return !sign.helper.pattern().empty() && RE2::FullMatch(path, sign.helper, &folder) &&
             has_benchmarks(folder);
    });
  }

  Sides<const git::Snapshot*> sides_;
  std::string top_;
  std::deque<SourcePatterns> signs_;
  mutable std::map<std::string, bool> verdicts_;  // Of is_for_a_harness.
  std::map<std::string, bool> folders_;           // Whether each is for benchmarks alone.
};

}  // namespace

BenchmarkSources find_benchmark_sources(const git::Snapshot& base, const git::Snapshot& head,
                                        const std::vector<config::SourceSign>& signs,
                                        const fs::path& folder) {
  return signs.empty() ? BenchmarkSources() : SourceFinder(base, head, signs, folder).find();
}

}  // namespace perfgate::workspace
