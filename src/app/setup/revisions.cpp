#include "app/setup/revisions.hpp"

#include "app/ci/commits.hpp"
#include "app/ci/environment.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

git::Snapshot tracked_part_of(git::Snapshot files) {
  std::erase_if(files, [](const auto& file) { return file.second.untracked; });
  return files;
}

// A job can make repositories of its own, as its tests may, and its event says nothing of those.
bool may_be_the_jobs_checkout(const git::Repository& repository) {
  std::error_code missing;
  const fs::path workspace = fs::canonical(ci_workspace(), missing);
  return missing || path_within(repository.root(), workspace) || repository.has_remote();
}

class Chooser {
 public:
  explicit Chooser(const git::Repository& repository) : repository_(repository) {}

  void use_commit(Side side, const std::string& name, const git::Commit& commit) {
    chosen_.sources[side] = {name, commit.id, commit.subject};
    chosen_.contents[side].files = repository_.files_of(commit);
  }

  void use_revision(Side side, const std::string& name) {
    use_commit(side, name, repository_.resolve(name));
  }

  // Returns whether tracked files have edits.
  bool use_working_tree(const std::vector<fs::path>& report_files) {
    const git::Commit commit = repository_.resolve("HEAD");
    const git::Snapshot committed = repository_.files_of(commit);
    git::Snapshot& files = chosen_.contents.head.files = repository_.working_files();
    for (const fs::path& report : report_files) {
      const auto inside =
          path_within(fs::weakly_canonical(fs::absolute(report)), repository_.root());
      const auto file = inside ? files.find(inside->string()) : files.end();
      if (file != files.end() && file->second.untracked) files.erase(file);
    }
    chosen_.sources.head = {"working tree", commit.id, commit.subject, files != committed};

    return tracked_part_of(files) != committed;
  }

  void use_ci_event(const CiEvent& event, const std::vector<fs::path>& report_files) {
    const CiCommits chosen = commits_for(event, repository_);
    const bool checked_out = chosen.commits.head.id == repository_.resolve("HEAD").id;
    use_commit(Side::base, chosen.base_name, chosen.commits.base);
    use_commit(Side::head, checked_out ? "HEAD" : chosen.commits.head.id, chosen.commits.head);
    explain(chosen.reason);
    if (!chosen.doubt.empty()) chosen_.warnings.push_back(chosen.doubt);
    if (checked_out &&
        repository_.working_files(git::Untracked::left_out) != chosen_.contents.head.files) {
      use_working_tree(report_files);
      explain(chosen.reason + "; head includes the job's edits to tracked files");
    }
  }

  void use_range(const Range& range) {
    const auto& [left, right] = range.ends;
    use_revision(Side::head, right);
    if (!range.from_merge_base) return use_revision(Side::base, left);
    const auto base = repository_.merge_base(repository_.resolve(left), repository_.resolve(right));
    if (!base) {
      throw Error("cannot find a merge base of " + quote(left) + " and " + quote(right),
                  "they share no history; name the two commits, as in 'compare BASE HEAD'");
    }
    use_commit(Side::base, "merge base of " + left + " and " + right, *base);
  }

  void explain(std::string reason) { chosen_.reason = std::move(reason); }

  Revisions take() {
    for (const Side side : both_sides)
      chosen_.contents[side].stores = git::stores_of(chosen_.contents[side].files);
    return std::move(chosen_);
  }

 private:
  const git::Repository& repository_;
  Revisions chosen_;
};

}  // namespace

workspace::Contents contents_of(const git::Repository& repository, const git::Commit& commit) {
  workspace::Contents contents{repository.files_of(commit)};
  contents.stores = git::stores_of(contents.files);
  return contents;
}

Revisions choose_one_revision(const git::Repository& repository, const std::string& name,
                              const std::vector<fs::path>& own_files) {
  Chooser chooser(repository);
  if (name.empty()) {
    chooser.use_working_tree(own_files);
  } else {
    chooser.use_revision(Side::head, name);
  }
  Revisions chosen = chooser.take();
  chosen.sources.base = chosen.sources.head;
  chosen.contents.base = chosen.contents.head;
  return chosen;
}

std::optional<Range> range_in(const std::string& name) {
  // Dots after a colon or a brace belong to a search, as in ":/fix..." or "HEAD^{/a..b}".
  const auto dots = name.find("..");
  if (dots >= name.find(":/") || dots >= name.find("^{/")) return std::nullopt;
  const bool from_merge_base = name.compare(dots, 3, "...") == 0;
  const auto or_head = [](const std::string& end) { return end.empty() ? "HEAD" : end; };
  return Range{
      {or_head(name.substr(0, dots)), or_head(name.substr(dots + (from_merge_base ? 3 : 2)))},
      from_merge_base};
}

Revisions choose_revisions(const git::Repository& repository, const Sides<std::string>& names,
                           const std::optional<CiEvent>& event,
                           const std::vector<fs::path>& own_files) {
  const auto& [base, head] = names;
  Chooser chooser(repository);
  chooser.explain("named on the command line");
  if (const auto range = range_in(base)) {
    if (!head.empty()) {
      throw Error(quote(base) + " names both sides already", "leave out " + quote(head));
    }
    chooser.use_range(*range);
  } else if (!head.empty()) {
    chooser.use_revision(Side::base, base);
    chooser.use_revision(Side::head, head);
  } else if (!base.empty()) {
    chooser.use_working_tree(own_files);
    chooser.use_revision(Side::base, base);
    chooser.explain("only BASE was named, so head is the working tree");
  } else if (event && may_be_the_jobs_checkout(repository)) {
    chooser.use_ci_event(*event, own_files);
  } else if (chooser.use_working_tree(own_files)) {
    chooser.use_revision(Side::base, "HEAD");
    chooser.explain("tracked files have edits, so those are the change");
  } else {
    chooser.use_revision(Side::base, "HEAD~1");
    chooser.explain("no tracked file has edits, so the last commit is the change");
  }
  return chooser.take();
}

}  // namespace perfgate::app
