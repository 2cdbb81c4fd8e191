#pragma once

#include <set>
#include <string>

namespace perfgate::workload {

// What one side's manifests and lock files ask of one Python or Node.js package.
struct Requirement {
  bool is_declared = false;
  std::set<std::string> pins;       // Exact versions.
  std::set<std::string> addresses;  // Of a repository, an archive or a folder.
  std::set<std::string> limits;     // Such as "<2" or "^1".
  std::set<std::string> floors;     // Lowest versions. An installer takes the newest all the same.

  bool operator==(const Requirement&) const = default;

  // Adds what a file says of the package, in any of the usual formats.
  void read(const std::string& package, const std::string& path, std::string text);
  // Whether this side may run with the versions that are `installed`, which serve `other` too.
  [[nodiscard]] bool accepts(const std::set<std::string>& installed,
                             const Requirement& other) const;
  // For a message.
  [[nodiscard]] std::string text() const;
};

}  // namespace perfgate::workload
