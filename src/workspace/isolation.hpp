#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/files.hpp"
#include "util/shell/command.hpp"

namespace perfgate::workspace {

// Where one side's commands run.
struct Site {
  fs::path checkout;  // The top of the user's own.
  fs::path entry;     // The side's folder in the cache; the three below are in it.
  fs::path tree;
  fs::path folder;  // The config's folder in the tree.
  fs::path tmp;

  // If not, `folder` is the user's own, and commands run there as they were given.
  [[nodiscard]] bool has_a_tree() const { return !tree.empty(); }
};

// Keeps a side's commands in its own tree, where they would otherwise reach for the user's
// checkout or a shared folder and so run the same program as the other side.
class Isolation {
 public:
  // A path in the checkout is redirected if all of `trees` have it, or one has it as a program.
  // Any other is untracked data, and stays.
  Isolation(Site site, std::vector<fs::path> trees, Environment inherited,
            const Environment& configured);

  [[nodiscard]] const Environment& environment() const { return environment_; }
  [[nodiscard]] Command redirect(Command command);
  // Also makes it absolute, from the config's folder.
  [[nodiscard]] fs::path redirect(const fs::path& path);

  // Puts `folder` first in a list such as PYTHONPATH.
  void search_first(const std::string& variable, const fs::path& folder);

  // What was redirected, in words that are the same for both sides.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  [[nodiscard]] std::optional<fs::path> counterpart(const fs::path& path) const;
  void redirect_search_paths();
  void give_cargo_its_own_folder();
  void redirect_paths_under(const std::string& from, const fs::path& to, Command& command,
                            std::size_t word);

  Site site_;
  std::vector<fs::path> trees_;
  Environment environment_;
  fs::path shared_cargo_folder_;
  std::vector<std::string> notes_;
};

}  // namespace perfgate::workspace
