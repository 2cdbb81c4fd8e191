#include "workload/readings/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/text.hpp"

namespace perfgate::workload {
namespace {

using AllRuns = Sides<std::span<formats::Results>>;
using Values = Sides<std::set<std::string>>;

bool has_several(const Values& values) {
  return values.base.size() > 1 || values.head.size() > 1;
}

template <class Visit>
void each_setting(std::span<formats::Results> runs, const std::string& key, Visit visit) {
  for (formats::Results& run : runs) {
    for (Reading& reading : run.readings) {
      if (!reading.settings) continue;
      if (const auto found = reading.settings->find(key); found != reading.settings->end())
        visit(reading, found->second);
    }
  }
}

std::map<std::string, Values> values_by_key(const AllRuns& runs) {
  std::map<std::string, Values> values;
  for (const Side side : both_sides) {
    const Settings* last = nullptr;
    for (const formats::Results& run : runs[side]) {
      for (const Reading& reading : run.readings) {
        if (!reading.settings ||
            std::exchange(last, reading.settings.get()) == reading.settings.get())
          continue;
        for (const auto& [key, value] : *last) values[key][side].insert(value);
      }
    }
  }
  return values;
}

// Of the benchmarks that one side has under several.
std::map<Identity, Values> several_values(const AllRuns& runs, const std::string& key) {
  std::map<Identity, Values> all;
  for (const Side side : both_sides) {
    each_setting(runs[side], key, [&](const Reading& reading, const std::string& value) {
      all[reading.identity][side].insert(value);
    });
  }
  std::erase_if(all, [](const auto& each) { return !has_several(each.second); });
  return all;
}

// A few may agree by chance, as random names do.
bool mostly_agree(const Values& values) {
  const auto shared = static_cast<std::size_t>(std::ranges::count_if(
      values.base, [&](const std::string& value) { return values.head.contains(value); }));
  return shared > 0 && 2 * shared >= std::min(values.base.size(), values.head.size());
}

void split_by(const std::string& key, const AllRuns& runs) {
  std::map<Identity, bool> is_split;
  for (const auto& [identity, values] : several_values(runs, key))
    is_split[identity] = mostly_agree(values);
  const std::string note =
      key == file_setting
          ? "Its files were taken for runs, as those of base and head have different names."
          : fmt::format(
                "Its results under different {} lines were pooled, as base and head have different "
                "ones.",
                quote(key));
  for (const Side side : both_sides) {
    each_setting(runs[side], key, [&](Reading& reading, const std::string& value) {
      const auto found = is_split.find(reading.identity);
      if (found == is_split.end()) return;
      if (!found->second) {
        reading.note = note;
        return;
      }
      const Identity stem = formats::without_number(reading.identity, reading.ordinal);
      const std::string context = fmt::format("{} {}={}", stem.context, key, value);
      reading.identity =
          formats::numbered({stem.name, std::string(trim(context))}, reading.ordinal);
    });
  }
}

}  // namespace

void tell_settings_apart(AllRuns runs) {
  std::vector<std::string> keys;
  for (const auto& [key, values] : values_by_key(runs)) {
    if (has_several(values)) keys.push_back(key);
  }
  // What the others already keep apart need not also agree on its file or its CPU.
  std::stable_partition(keys.begin(), keys.end(),
                        [](const std::string& key) { return key != file_setting; });
  std::stable_partition(keys.begin(), keys.end(),
                        [](const std::string& key) { return key != "cpu"; });
  for (const std::string& key : keys) split_by(key, runs);
  for (const Side side : both_sides) {
    for (formats::Results& run : runs[side]) {
      if (std::ranges::any_of(run.readings,
                              [](const Reading& it) { return it.settings != nullptr; }))
        run.pool_repeats();
    }
  }
}

}  // namespace perfgate::workload
