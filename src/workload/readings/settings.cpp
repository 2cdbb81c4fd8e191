#include "workload/readings/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/text.hpp"

namespace perfgate::workload {
namespace {

using AllRuns = Sides<std::span<formats::Results>>;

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

std::map<std::string, Sides<std::set<std::string>>> values_by_key(const AllRuns& runs) {
  std::map<std::string, Sides<std::set<std::string>>> values;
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

std::set<Identity> under_several_values(const AllRuns& runs, const std::string& key) {
  std::set<Identity> found;
  for (const Side side : both_sides) {
    std::map<Identity, const std::string*> first;
    each_setting(runs[side], key, [&](const Reading& reading, const std::string& value) {
      if (*first.try_emplace(reading.identity, &value).first->second != value)
        found.insert(reading.identity);
    });
  }
  return found;
}

}  // namespace

void tell_settings_apart(AllRuns runs) {
  const auto by_key = values_by_key(runs);
  // What the others already keep apart need not also agree on its file or its CPU.
  std::vector<std::string> keys;
  for (const auto& [key, values] : by_key) keys.push_back(key);
  std::ranges::stable_sort(keys, {}, [](const std::string& key) {
    return key == "cpu" ? 2 : static_cast<int>(key == file_setting);
  });
  for (const std::string& key : keys) {
    const Sides<std::set<std::string>>& values = by_key.at(key);
    if (values.base.size() < 2 && values.head.size() < 2) continue;
    const std::set<Identity> varied = under_several_values(runs, key);
    const bool is_shared =
        std::ranges::find_first_of(values.base, values.head) != values.base.end();
    for (const Side side : both_sides) {
      each_setting(runs[side], key, [&](Reading& reading, const std::string& value) {
        if (!varied.contains(reading.identity)) return;
        if (!is_shared) {
          reading.note =
              key == file_setting
                  ? "Its files were taken for runs, as base and head have none of the same name."
                  : fmt::format(
                        "Its results under different {} lines were pooled, as base and head have "
                        "none in common.",
                        quote(key));
          return;
        }
        Identity& identity = reading.identity;
        const Identity stem = formats::without_number(identity, reading.ordinal);
        const std::string context = fmt::format("{} {}={}", stem.context, key, value);
        identity = formats::numbered({stem.name, std::string(trim(context))}, reading.ordinal);
      });
    }
  }
  for (const Side side : both_sides) {
    for (formats::Results& run : runs[side]) {
      if (std::ranges::any_of(run.readings,
                              [](const Reading& it) { return it.settings != nullptr; }))
        run.pool_repeats();
    }
  }
}

}  // namespace perfgate::workload
