#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "workload/workload.hpp"

namespace perfgate::workload {

// Finds work that only a first launch did, as what it wrote spared the later ones.
class KeptResults {
 public:
  using WatchedPair = std::function<Sides<Run>()>;

  // `definition` tells this benchmark from any other, and from itself once it has been put right.
  KeptResults(std::string title, const std::string& definition,
              const workspace::Workspace& workspace);

  // Takes the first pair, which was watched. Gives a doubt if a side ran what the other's launch
  // made, or if an earlier gate found a result that is still kept outside the trees.
  std::optional<Doubt> take_first(const Sides<Run>& runs);

  // Takes the second pair. If that was far quicker, `watched_pair` is asked for a few more.
  std::optional<Doubt> take_second(const Sides<Run>& runs, const WatchedPair& watched_pair);

 private:
  [[nodiscard]] bool is_own(Side side, const fs::path& file) const;
  // Goes by what the side's later launch no longer wrote.
  [[nodiscard]] std::optional<Doubt> examine(Side side, const Sides<Run>& later,
                                             bool may_hide_a_loss,
                                             const WatchedPair& watched_pair) const;
  // A pair without the files that the first launches made in their own folders.
  [[nodiscard]] Sides<Run> run_afresh(const WatchedPair& watched_pair) const;
  [[nodiscard]] Doubt doubt_of(Side side, const fs::path& kept, const Run& later,
                               bool is_firm) const;
  // No later gate could see a result that is kept outside the trees being made.
  [[nodiscard]] Doubt remembered(Doubt doubt, const fs::path& kept) const;
  [[nodiscard]] std::optional<Doubt> recall() const;

  std::string title_;
  const workspace::Workspace& workspace_;
  fs::path memory_;
  Sides<Run> first_;                              // Until the second pair, as is the next.
  std::map<fs::path, std::string> first_states_;  // Of the files that the first pair wrote.
};

}  // namespace perfgate::workload
