#pragma once

#include <map>

#include "workspace/tree/dates.hpp"

// Committed links that leave the tree: absolute ones, and relative ones that climb out.
namespace perfgate::workspace {

struct Link {
  fs::path target;  // From the top of the tree if it is in the checkout, and absolute if not.
  bool is_shared = false;  // It is to lead to the checkout's, which git does not have.
};
using Links = std::map<std::string, Link>;

// Where each of them is to lead. `differing` are the files that differ between the sides.
Links links_to_steer(const git::Snapshot& files, const Paths& differing, const fs::path& checkout);

// Points them there. Call it again after the build: a shared link then turns to the side's own
// copy, if the build has made one.
void steer_links(const Links& links, const git::Snapshot& files, const fs::path& checkout,
                 const fs::path& tree);

}  // namespace perfgate::workspace
