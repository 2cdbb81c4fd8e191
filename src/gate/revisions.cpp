#include "gate/revisions.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace perfgate::gate {
namespace {

class Chooser {
 public:
  explicit Chooser(const git::Repository& repository) : repository_(repository) {}

  void use_commit(Side side, const std::string& name, const git::Commit& commit) {
    chosen_.sources[side] = {name, commit.id, commit.subject};
    chosen_.files[side] = repository_.files_of(commit);
  }

  void use_revision(Side side, const std::string& name) {
    use_commit(side, name, repository_.resolve(name));
  }

  // Returns whether tracked files have edits.
  bool use_working_tree(const std::vector<fs::path>& report_files) {
    const git::Commit commit = repository_.resolve("HEAD");
    const git::Snapshot committed = repository_.files_of(commit);
    git::Snapshot& files = chosen_.files.head = repository_.working_files();
    for (const fs::path& report : report_files) {
      const auto inside =
          path_within(fs::weakly_canonical(fs::absolute(report)), repository_.root());
      const auto file = inside ? files.find(inside->string()) : files.end();
      if (file != files.end() && file->second.untracked) files.erase(file);
    }
    chosen_.sources.head = {"working tree", commit.id, commit.subject, files != committed};

    git::Snapshot tracked = files;
    std::erase_if(tracked, [](const auto& file) { return file.second.untracked; });
    return tracked != committed;
  }

  // A..B or A...B, where an end that is left out is HEAD.
  void use_range(const std::string& range, std::size_t dots) {
    const bool from_merge_base = range.compare(dots, 3, "...") == 0;
    const auto or_head = [](const std::string& name) { return name.empty() ? "HEAD" : name; };
    const std::string left = or_head(range.substr(0, dots));
    const std::string right = or_head(range.substr(dots + (from_merge_base ? 3 : 2)));
    use_revision(Side::head, right);
    if (!from_merge_base) return use_revision(Side::base, left);
    use_commit(Side::base, "merge base of " + left + " and " + right,
               repository_.merge_base(left, right));
  }

  Revisions take() { return std::move(chosen_); }

 private:
  const git::Repository& repository_;
  Revisions chosen_;
};

}  // namespace

Revisions choose_one_revision(const git::Repository& repository, const Request& request) {
  Chooser chooser(repository);
  if (request.names.head.empty()) {
    chooser.use_working_tree(request.report_files);
  } else {
    chooser.use_revision(Side::head, request.names.head);
  }
  Revisions chosen = chooser.take();
  chosen.sources.base = chosen.sources.head;
  chosen.files.base = chosen.files.head;
  return chosen;
}

Revisions choose_revisions(const git::Repository& repository, const Request& request) {
  const auto& [base, head] = request.names;
  Chooser chooser(repository);
  // Dots after a colon or a brace belong to a search, as in ":/fix..." or "HEAD^{/a..b}".
  if (const auto dots = base.find(".."); dots < base.find(":/") && dots < base.find("^{/")) {
    if (!head.empty()) {
      throw Error(quote(base) + " names both sides already", "leave out " + quote(head));
    }
    chooser.use_range(base, dots);
  } else if (!head.empty()) {
    chooser.use_revision(Side::base, base);
    chooser.use_revision(Side::head, head);
  } else {
    const bool edited = chooser.use_working_tree(request.report_files);
    const char* const implied = edited ? "HEAD" : "HEAD~1";
    chooser.use_revision(Side::base, base.empty() ? implied : base);
  }
  return chooser.take();
}

}  // namespace perfgate::gate
