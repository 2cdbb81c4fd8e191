#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/series.hpp"
#include "util/files.hpp"
#include "util/shell/command.hpp"

// What a plan knows of a kind of benchmark. The kinds themselves are in `workload`, each with its
// own keys and fields.
namespace perfgate::config {

class Kind;
class Table;
struct Benchmark;

// Puts values in the place of placeholders.
struct Filling {
  std::function<void(Command&)> command;
  std::function<void(Environment&)> variables;
  std::function<void(fs::path&)> path;  // From the config's folder.
};

// What flags change in every benchmark that has a use for it.
struct Overrides {
  std::optional<double> timeout;
  bool count_instructions = false;
};

// A file that a benchmark's globs found on either side.
struct SourceFile {
  fs::path path;  // From the config's folder.
  Sides<std::string> text;
  std::size_t number = 0;  // Its own in the plan.
};

// How the sources of one sort of benchmark are known. Each is a regular expression.
struct SourceSign {
  std::string_view file;        // In the path of a file that may define benchmarks.
  std::string_view definition;  // In its text, if it does.
  // The whole path of a file that only serves tests and benchmarks. It captures their folder.
  std::string_view helper;
  bool holds_its_code = false;  // Such a file is where the measured code usually is.

  bool operator==(const SourceSign&) const = default;
};
inline constexpr std::string_view c_family_file = R"(\.(c|cc|cpp|cxx|cu)$)";

// Holds a Kind as a value: a copy has a copy of its own.
class AnyKind {
 public:
  AnyKind() = default;
  template <std::derived_from<Kind> Own>
  AnyKind(Own kind)
      : kind_(std::make_unique<Own>(std::move(kind))),
        copy_([](const Kind& from) -> std::unique_ptr<Kind> {
          return std::make_unique<Own>(static_cast<const Own&>(from));
        }) {}
  AnyKind(const AnyKind& from)
      : kind_(from.kind_ ? from.copy_(*from.kind_) : nullptr), copy_(from.copy_) {}
  AnyKind(AnyKind&&) = default;
  AnyKind& operator=(const AnyKind& from) { return *this = AnyKind(from); }
  AnyKind& operator=(AnyKind&&) = default;

  Kind* operator->() { return kind_.get(); }
  const Kind* operator->() const { return kind_.get(); }
  const Kind& operator*() const { return *kind_; }

 private:
  std::unique_ptr<Kind> kind_;
  std::unique_ptr<Kind> (*copy_)(const Kind&) = nullptr;
};

// A benchmark that was found inside a SourceFile.
struct Part {
  std::size_t file = 0;  // Among those that were searched.
  std::string name;
  Sides<bool> is_on;
  AnyKind kind;
};

class Kind {
 public:
  virtual ~Kind() = default;

  // The metrics that are known before it runs, with their origins and no names.
  [[nodiscard]] virtual std::vector<Subject> subjects() const = 0;
  // Those among them that the program itself has to print.
  [[nodiscard]] virtual std::vector<Metric> printed_metrics() const { return {}; }
  // Whether it reports further benchmarks under its name when it runs.
  [[nodiscard]] virtual bool is_open() const { return false; }
  // Whether its program lists those beforehand, so that some can be left out.
  [[nodiscard]] virtual bool is_listed() const { return false; }
  [[nodiscard]] virtual std::vector<SourceSign> source_signs() const { return {}; }
  // Its command as a user would type it, or what it does instead.
  [[nodiscard]] virtual std::string text() const = 0;

  // Where its commands run, from the config's folder.
  [[nodiscard]] virtual fs::path working_folder() const { return {}; }

  virtual void fill(const Filling& filling) = 0;
  virtual void take(const Overrides& /*overrides*/) {}

  // Where the benchmark's FileSet is no corpus: the benchmarks in those files. `folder` is the
  // config's.
  [[nodiscard]] virtual std::vector<Part> parts_of(const std::vector<SourceFile>& /*files*/,
                                                   const fs::path& /*folder*/) const {
    return {};
  }
};

// How a [[benchmark]] becomes one kind.
struct KindReader {
  std::string key;                // Its presence chooses the kind.
  std::vector<std::string> keys;  // The others that it takes, beside those that every kind has.
  AnyKind (*read)(const Table& table, Benchmark& benchmark);
};

// The first whose key a table has is chosen, and else the last.
using KindReaders = std::vector<KindReader>;

}  // namespace perfgate::config
