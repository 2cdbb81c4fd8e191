#pragma once

#include <string>
#include <vector>

#include "app/ci/event.hpp"
#include "git/repository.hpp"
#include "model/report.hpp"
#include "workspace/lease.hpp"

namespace perfgate::app {

struct Revisions {
  Sides<Source> sources;
  Sides<workspace::Contents> contents;
  std::string reason;
  std::vector<std::string> warnings;
};

// The two sides that BASE and HEAD stand for, given or not. `own_files` are perfgate's.
Revisions choose_revisions(const git::Repository& repository, const Sides<std::string>& names,
                           const std::optional<CiEvent>& event,
                           const std::vector<fs::path>& own_files);

workspace::Contents contents_of(const git::Repository& repository, const git::Commit& commit);

// That revision, or with none the working tree, on both sides.
Revisions choose_one_revision(const git::Repository& repository, const std::string& name,
                              const std::vector<fs::path>& own_files);

// A..B or A...B, where an end that is left out is HEAD.
struct Range {
  Sides<std::string> ends;
  bool from_merge_base = false;
};

// Empty for a single revision.
std::optional<Range> range_in(const std::string& name);

// From `oldest` to `newest`, both included, by the first parent that leads there. Throws Error
// unless `oldest` is an ancestor of `newest`.
std::vector<git::Commit> line_of_commits(const git::Repository& repository,
                                         const git::Commit& oldest, const git::Commit& newest);

}  // namespace perfgate::app
