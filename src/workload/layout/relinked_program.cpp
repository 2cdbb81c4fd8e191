#include "workload/layout/relinked_program.hpp"

#include <random>

#include "git/snapshot.hpp"
#include "workspace/cache.hpp"

namespace perfgate::workload {
namespace {

// Later layouts are linked again for each benchmark that needs them.
constexpr std::uintmax_t most_bytes_kept = 256 * mebibyte;

}  // namespace

RelinkedProgram::RelinkedProgram(const workspace::Workspace& workspace, Sides<fs::path> files,
                                 const LayoutRequest& request, os::Host& host)
    : workspace_(workspace), host_(host), request_(request), files_(std::move(files)) {
  for (const Side side : both_sides) {
    folders_[side] = workspace::Entry::layouts_of(workspace.tree(side).site.entry) /
                     git::hash_text(files_.base.string() + files_.head.string());
  }
}

Sides<fs::path> RelinkedProgram::layout(std::size_t number) {
  if (obstacle_) throw Error(*obstacle_);
  const bool keeps = kept_.contains(number) || kept_bytes_ < most_bytes_kept;
  const std::string name = keeps ? std::to_string(number) : "latest";
  Sides<fs::path> outputs{folders_.base / name, folders_.head / name};
  if (kept_.contains(number)) return outputs;
  try {
    link(number, outputs);
  } catch (const Error& error) {
    obstacle_ = error;
    throw;
  }
  if (keeps) kept_.insert(number);
  return outputs;
}

Sides<std::string> RelinkedProgram::scripts_for(const Sides<std::uint64_t>& seeds) const {
  Sides<Shape> shapes;
  for (const Side side : both_sides) {
    if (const auto& relinker = relinkers_[side]) shapes[side] = relinker->shape();
  }
  Sides<std::string> scripts = layout_scripts(shapes, seeds.base);
  if (request_.are_independent) scripts.head = layout_scripts(shapes, seeds.head).head;
  return scripts;
}

void RelinkedProgram::link(std::size_t number, const Sides<fs::path>& outputs) {
  std::vector<Side> sides;
  for (const Side side : {Side::head, Side::base}) {
    if (files_[side].empty()) continue;
    sides.push_back(side);
    if (!relinkers_[side])
      relinkers_[side].emplace(workspace_, side, files_[side], folders_[side], host_);
  }
  const std::string name = files_[sides.front()].filename();
  std::mt19937_64 random(request_.seed + number + std::hash<std::string>()(name));
  // Some layouts do not link, as where arm64's linker has no room for its own code.
  constexpr int most_tries = 8;
  for (int tries = 1;; ++tries) {
    try {
      return link_with({random(), random()}, sides, outputs);
    } catch (const Error&) {
      if (tries == most_tries) throw;
    }
  }
}

void RelinkedProgram::link_with(const Sides<std::uint64_t>& seeds, const std::vector<Side>& sides,
                                const Sides<fs::path>& outputs) {
  const Sides<std::string> scripts = scripts_for(seeds);
  const std::vector<os::Finished> finished = host_.run_together(transformed(sides, [&](Side side) {
    return relinkers_[side]->launch(scripts[side], seeds[side], outputs[side]);
  }));
  for (std::size_t i = 0; i < sides.size(); ++i) {
    relinkers_[sides[i]]->check(finished[i], outputs[sides[i]]);
    kept_bytes_ += fs::file_size(outputs[sides[i]]);
  }
}

}  // namespace perfgate::workload
