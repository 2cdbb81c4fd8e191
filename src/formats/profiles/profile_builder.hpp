#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/profiles/call_tree.hpp"
#include "formats/profiles/lines.hpp"
#include "model/profile.hpp"

namespace perfgate::formats {

// Looks up a string_view without a copy.
struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name.
};
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

// Numbers a profile's counters and regions as they turn up.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(std::string format = "") : profile{.format = std::move(format)} {}

  Profile profile;

  std::size_t counter(std::string_view name, std::string_view unit);
  std::size_t region(std::string_view name, std::string_view place = "");
  Cost& cost(std::size_t region, std::size_t counter);

  // In the first counter. `regions` begins with the outermost, and is not empty.
  void add_stack(const std::vector<std::size_t>& regions, double amount);

  // Fails at the present line if there are more regions or counters than the limits allow.
  void check_limits(const Lines& lines) const;

  // Adds another process's costs, or with `as_run`, another run's, to make a mean of.
  void add(const Profile& other, bool as_run);

  // The sum of the parts, or the mean of the runs.
  Profile finish();

 private:
  TextMap<std::size_t> regions_;
  CallTree stacks_;
  std::size_t stacks_added_ = 0;
  std::vector<std::size_t> last_stack_of_;  // By region.
};

}  // namespace perfgate::formats
