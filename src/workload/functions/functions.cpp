#include <fmt/format.h>

#include "config/expand/expand_files.hpp"
#include "config/read_benchmark.hpp"
#include "util/lists.hpp"
#include "workload/functions/function_harness.hpp"
#include "workload/program/compiler.hpp"
#include "workload/program/program_workload.hpp"

namespace perfgate::workload {
namespace {

class FunctionWorkload final : public ProgramWorkload {
 public:
  FunctionWorkload(const Task& task, const FunctionHarness& harness)
      : ProgramWorkload(task), harness_(harness) {
    traits_.is_brief = true;
    if (task.output.cpu) watching_ = os::Watching::files_and_company;
  }

 private:
  // Once for all the functions of the file.
  void compile() override {
    const auto [place, is_first] = task_.context.done.try_emplace(harness_.program);
    Faults& faults = whole_.faults;
    for (const Side side : workspace_.sides()) {
      if (is_first && !faults[side]) place->second.faults[side] = compile_on(side);
    }
    if (task_.benchmark.lineage.is_new && !faults.base)
      faults.base = {FaultKind::run_failed, Side::base, {"base has no such function"}};
    add_faults(place->second.faults, faults);
  }

  std::optional<Fault> compile_on(Side side) {
    if (harness_.sources[side].empty()) return std::nullopt;
    const fs::path& folder = workspace_.tree(side).site.folder;
    remove_tree(folder / harness_.program.parent_path());
    for (const auto& [path, text] : harness_.sources[side]) publish_file(folder / path, text);

    os::Launch compiler = runners_[side].launch_of(harness_.compile);
    compiler.directory = folder;
    compiler.environment["PWD"] = folder;
    const auto failure =
        Compiler(workspace_, side, host_).run(compiler, !traits_.needs_whole_allocation);
    if (!failure) return std::nullopt;
    return Fault{FaultKind::build_failed,
                 side,
                 {fmt::format("on {}, {} does not compile: the compiler {}", name_of(side),
                              quote(harness_.file), failure->cause),
                  "repair it, or give 'flags' the include paths and libraries that it needs; "
                  "a function that an #if switches off goes in 'exclude'",
                  failure->detail + "\n  command: " + harness_.compile.text()}};
  }

  void compare_sides(const Sides<os::FileUse>& use) override {
    ProgramWorkload::compare_sides(use);
    const fs::path& base = workspace_.tree(Side::base).site.folder;
    const fs::path& head = workspace_.tree(Side::head).site.folder;
    if (same_bytes(base / harness_.file, head / harness_.file) ||
        !same_bytes(base / harness_.program, head / harness_.program))
      return;
    findings_.remarks.warn(
        {WarningKind::optimised_away,
         fmt::format(
             "{} changed, and its compiled code did not. If the change should show, the optimiser "
             "has dropped that work: have the function return its result.",
             quote(harness_.file))});
  }

  const FunctionHarness& harness_;
};

// The bench_* functions in some files, and after `parts_of`, one of them.
class FunctionKind final : public ProgramKind {
 public:
  HarnessRecipe recipe;

  [[nodiscard]] std::vector<config::SourceSign> source_signs() const override {
    return {{.file = R"(\.(c|cc|cpp|cxx|rs|zig)$)",
             .definition = R"(\bbench_\w+\s*\()",
             .holds_its_code = true}};
  }

  void fill(const config::Filling& filling) override {
    program.fill(filling);
    filling.command(recipe.compiler);
    filling.command(recipe.flags);
  }

  [[nodiscard]] std::vector<config::Part> parts_of(const std::vector<config::SourceFile>& files,
                                                   const fs::path& folder) const override {
    const HarnessMaker maker(recipe, folder);
    std::vector<config::Part> parts;
    for (std::size_t i = 0; i < files.size(); ++i) {
      const auto& [path, text, number] = files[i];
      const Sides<std::vector<std::string>> names{maker.functions_in(path, text.base),
                                                  maker.functions_in(path, text.head)};
      const auto harness = std::make_shared<const FunctionHarness>(maker.make(path, names, number));
      std::vector<std::string> all = names.head;
      for (const std::string& name : names.base) add_once(all, name);
      for (const std::string& name : all) {
        const Sides<bool> is_on{contains(names.base, name), contains(names.head, name)};
        parts.push_back({i, name, is_on, one(name, harness)});
      }
    }
    return parts;
  }

  std::unique_ptr<Workload> start(const config::Benchmark& benchmark, Context& context,
                                  Measured& /*measured*/) const override {
    return std::make_unique<FunctionWorkload>(Task{benchmark, program, output, context}, *harness_);
  }

 private:
  [[nodiscard]] FunctionKind one(const std::string& function,
                                 const std::shared_ptr<const FunctionHarness>& harness) const {
    FunctionKind kind = *this;
    kind.harness_ = harness;
    kind.program.command = {
        {config::path_for_command(harness->program, program.cwd), function,
         recipe.measure == Measure::heap ? "heap" : std::string(iterations_placeholder),
         std::string(output_placeholder)}};
    return kind;
  }

  std::shared_ptr<const FunctionHarness> harness_;
};

config::AnyKind read_functions(const config::Table& table, config::Benchmark& benchmark) {
  config::FileSet files = config::read_file_set(table, table.require("functions", ""));
  files.wanted = "file that defines a bench_* function without arguments";
  FunctionKind kind;
  HarnessRecipe& recipe = kind.recipe = {.excludes = files.excludes};
  benchmark.files = std::move(files);
  if (const auto key = table.find("compiler")) recipe.compiler = key->command();
  if (const auto key = table.find("flags"); key && !key->items().empty())
    recipe.flags = key->command();
  if (const auto key = table.find("measure")) recipe.measure = key->choice<Measure>();
  if (const auto key = table.find("template")) {
    recipe.harness_template = key->text();
    if (recipe.compiler.empty())
      key->fail("a 'template' needs a 'compiler'", R"(add one, as compiler = "rustc")");
  }
  kind.program = Program::read(table);
  kind.output = harness_output(recipe.measure);
  return kind;
}

}  // namespace

config::KindReader functions_reader() {
  return {"functions", Program::keys_and({"compiler", "flags", "template", "measure"}),
          read_functions};
}

}  // namespace perfgate::workload
