#include "workload/layout/tree_layouts.hpp"

#include <fmt/format.h>

#include <deque>

#include "workspace/tree/file_roles.hpp"

namespace perfgate::workload {
namespace {

// Has a relinked file stand in the tree for as long as this lives.
class StandIn {
 public:
  StandIn(fs::path file, const fs::path& relinked, fs::path aside)
      : file_(std::move(file)), aside_(std::move(aside)) {
    fs::permissions(relinked, fs::status(file_).permissions());
    // So near that make sees no news. Yet if the gate is killed, the cache sees the difference.
    fs::last_write_time(relinked, fs::last_write_time(file_) - std::chrono::nanoseconds(1));
    state_ = size_and_date_of(relinked);
    fs::rename(file_, aside_);
    std::error_code error;  // is_in_place() tells of it.
    fs::create_hard_link(relinked, file_, error);
    if (error) fs::copy_file(relinked, file_, error);
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() {
    std::error_code ignored;
    fs::remove(file_, ignored);
    fs::rename(aside_, file_, ignored);
  }

  [[nodiscard]] const fs::path& file() const { return file_; }
  [[nodiscard]] bool is_in_place() const { return size_and_date_of(file_) == state_; }

 private:
  fs::path file_;
  fs::path aside_;
  std::string state_;
};

class TreeLayouts final : public Layouts {
 public:
  std::vector<RelinkedProgram*> programs;
  std::optional<std::string> obstacle;

  [[nodiscard]] bool move_anything() const override { return !programs.empty() || obstacle; }

  void during(std::size_t number, const std::function<void()>& pair) override {
    if (obstacle) throw Error(*obstacle, "");
    std::deque<StandIn> stand_ins;
    try {
      put_in_place(number, stand_ins);
    } catch (const fs::filesystem_error& error) {
      throw Error("its files could not be swapped: " + error.code().message(), "");
    }
    pair();
    for (const StandIn& each : stand_ins) {
      if (!each.is_in_place())
        throw Error(fmt::format("its launch replaces {}", quote(each.file().filename().string())),
                    "");
    }
  }

 private:
  // All are linked first, as one may be linked against another.
  void put_in_place(std::size_t number, std::deque<StandIn>& stand_ins) {
    std::vector<Sides<fs::path>> layouts;
    layouts.reserve(programs.size());
    for (RelinkedProgram* const program : programs) layouts.push_back(program->layout(number));
    for (std::size_t i = 0; i < programs.size(); ++i) {
      for (const Side side : both_sides) {
        if (const fs::path& file = programs[i]->files()[side]; !file.empty())
          stand_ins.emplace_back(file, layouts[i][side], programs[i]->aside(side));
      }
    }
  }
};

}  // namespace

std::unique_ptr<Layouts> layouts_of(const Sides<os::FileUse>& use, const LayoutRequest& request,
                                    const config::Benchmark& benchmark, Context& context) {
  TwinTrees& trees = context.twin_trees_of(benchmark);
  auto layouts = std::make_unique<TreeLayouts>();
  std::set<std::pair<fs::path, fs::path>> found;
  fs::path data_or_code;
  for (const Side side : both_sides) {
    for (const auto& [file, how] : use[side].files) {
      auto files = trees.twins_of(file);
      if (!files || !formats::Elf::open(file) ||
          (!request.are_independent && trees.have_the_same_content(*files, true)))
        continue;
      if (!workspace::is_code(file, how)) {
        data_or_code = file;
        continue;
      }
      // A relinked file has other bytes, and no debug information.
      if (use[side].read_its_own_program ||
          (how == os::Use::executed && use[side].readers.contains(file)))
        layouts->obstacle = "it reads the file of a program that it runs";
      if (fs::path& twin = (*files)[other(side)]; !use[other(side)].files.contains(twin))
        twin.clear();
      found.emplace(files->base, files->head);
    }
  }
  if (found.empty() && !data_or_code.empty())
    layouts->obstacle = fmt::format("{} is not named like a library, and may be only data to it",
                                    quote(data_or_code.filename().string()));
  if (benchmark.allocation && !found.empty())
    layouts->obstacle = "other jobs on Slurm may be running the same files";
  for (const auto& files : found) {
    layouts->programs.push_back(&context.relinked
                                     .try_emplace(files, context.workspace_of(benchmark),
                                                  Sides<fs::path>{files.first, files.second},
                                                  request, context.host)
                                     .first->second);
  }
  return layouts;
}

}  // namespace perfgate::workload
