#pragma once

#include <algorithm>

#include "workload/workload.hpp"

namespace perfgate::workload {

// Once one case is shown to be unaffected, the others are put to the test many at a time, in one
// launch under a close watch.
class Vouching {
 public:
  using Launch = std::function<std::optional<Figures>(const std::vector<std::string>& names)>;

  void add(const std::string& name) { waiting_.push_back(name); }
  void offer(Launch launch) { launch_ = launch_ ? std::move(launch_) : std::move(launch); }

  // The results of the launch that showed this case to be unaffected. Null if none did.
  const formats::Results* results_for(const std::string& name) {
    constexpr std::ptrdiff_t most_at_once = 64;
    const auto first = std::ranges::find(waiting_, name);
    if (launch_ && first != waiting_.end()) {
      const std::vector names(first, first + std::min(most_at_once, waiting_.end() - first));
      waiting_.erase(first, first + std::ssize(names));
      if (auto figures = launch_(names)) {
        const auto results = std::make_shared<const formats::Results>(std::move(figures->results));
        for (const std::string& each : names) results_[each] = results;
      }
    }
    const auto found = results_.find(name);
    return found == results_.end() ? nullptr : found->second.get();
  }

 private:
  Launch launch_;
  std::vector<std::string> waiting_;
  std::map<std::string, std::shared_ptr<const formats::Results>> results_;
};

}  // namespace perfgate::workload
