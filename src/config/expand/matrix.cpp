#include "config/expand/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "config/expand/scaling.hpp"
#include "util/lists.hpp"

namespace perfgate::config {
namespace {

// One value may stand for a list of one.
std::vector<std::string> axis_values(const Value& axis) {
  std::vector<std::string> values;
  std::set<std::string> seen;
  for (const Value& item : axis.items()) {
    const toml::node& node = item.node();
    const std::string text =
        node.is_integer() ? std::to_string(node.value_or<std::int64_t>(0)) : item.spelling();
    item.expect(
        (node.is_string() || node.is_number() || node.is_boolean()) && text == clean_line(text),
        "a list of numbers or one-line strings", R"([1, 2] or ["s", "l"])");
    if (!seen.insert(text).second)
      item.fail(fmt::format("'{}' has {} twice", axis.key(), quote(text)), "remove one");
    values.push_back(text);
  }
  axis.expect(!values.empty(), "one value or more", "[1, 2]");
  return values;
}

std::size_t place_among(const std::vector<std::string>& known, const std::string& text,
                        const Value& value) {
  const auto found = std::ranges::find(known, text);
  if (found == known.end())
    value.fail(fmt::format("'{}' names {}, which there is not", value.key(), quote(text)),
               known.empty() ? "define it under [[build.variant]]" : suggest(text, known));
  return static_cast<std::size_t>(found - known.begin());
}

}  // namespace

Matrix::Matrix(const Table& benchmark, const std::vector<Build>& variants) : table_(benchmark) {
  add_variants(variants);
  const auto matrix = benchmark.find("matrix");
  if (matrix) add_axes(*matrix);
  for (const char* const name : allocation_keys) {
    const auto key = benchmark.find(name);
    if (!key || !key->node().is_array()) continue;
    if (matrix && Table(*matrix).find(name))
      key->fail(quote(name) + " is also an axis of the matrix", "remove one of the two");
    axes_.push_back({name, axis_values(*key)});
  }
  if (const auto inner = matrix ? Table(*matrix).find("exclude") : std::nullopt) {
    for (const Value& item : inner->items()) add_exclusion(item);
  }
  // Here a string, or a table by OS, is for files.
  if (const auto outer = benchmark.find("exclude"); outer && outer->node().is_array()) {
    for (const Value& item : outer->items()) {
      if (item.node().is_table()) add_exclusion(item);
    }
  }
}

void Matrix::add_variants(const std::vector<Build>& variants) {
  const std::vector<std::string> all = transformed(variants, &Build::variant);
  if (const auto chosen = table_.find("variants")) {
    axes_.push_back({"variant", axis_values(*chosen)});
    for (const std::string& name : axes_.back().values) place_among(all, name, *chosen);
  } else if (!all.empty()) {
    axes_.push_back({"variant", all});
  }
}

void Matrix::add_axes(const Value& matrix) {
  matrix.expect(matrix.node().is_table(), "a table", R"({ threads = [1, 2] })");
  for (const Value& axis : matrix.members()) {
    if (axis.key() == "exclude") continue;
    check_placeholder_name(axis);
    axes_.push_back({axis.key(), axis_values(axis)});
  }
}

void Matrix::add_exclusion(const Value& value) {
  value.expect(value.node().is_table() && !value.members().empty(), "a list of tables",
               R"([{ threads = 2, size = "s" }])");
  const std::vector<std::string> known = names();
  Exclusion& exclusion = exclusions_.emplace_back();
  for (const Value& member : value.table(known).members()) {
    const std::size_t axis = place_among(known, member.key(), member);
    std::vector<bool> covered(axes_[axis].values.size());
    for (const std::string& text : axis_values(member))
      covered[place_among(axes_[axis].values, text, member)] = true;
    exclusion.emplace_back(axis, covered);
  }
}

std::vector<std::string> Matrix::names() const {
  return transformed(axes_, &Axis::name);
}

std::vector<Parameters> Matrix::combinations(std::size_t most) const {
  const auto refuse = [&] {
    table_.fail(too_many_benchmarks, "give the matrix fewer axes or values");
  };
  std::size_t count = 1;
  for (const Axis& axis : axes_) {
    count *= axis.values.size();
    if (count > (exclusions_.empty() ? most : 10 * most_benchmarks)) refuse();
  }
  std::vector<Parameters> all;
  std::vector<std::size_t> chosen(axes_.size());
  const auto applies = [&](const Exclusion& exclusion) {
    return std::ranges::all_of(exclusion,
                               [&](const auto& part) { return part.second[chosen[part.first]]; });
  };
  for (std::size_t number = 0; number < count; ++number) {
    for (std::size_t axis = axes_.size(), rest = number; axis-- > 0;
         rest /= axes_[axis].values.size())
      chosen[axis] = rest % axes_[axis].values.size();
    if (std::ranges::any_of(exclusions_, applies)) continue;
    if (all.size() == most) refuse();
    Parameters& parameters = all.emplace_back();
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      parameters.emplace_back(axes_[axis].name, axes_[axis].values[chosen[axis]]);
  }
  if (all.empty())
    table_.fail("'exclude' leaves nothing of the matrix", "exclude less, or remove the benchmark");
  return all;
}

}  // namespace perfgate::config
