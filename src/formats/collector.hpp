#pragma once

#include <map>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "formats/formats.hpp"
#include "util/json/read.hpp"
#include "util/units.hpp"

// What the readers share. Private to this folder.
namespace perfgate::formats {

// Gathers a reader's findings, and knows its place in the document for any error.
class Collector {
 public:
  Collector(const Document& document, std::string format)
      : results{.format = std::move(format)}, text_(document.text), name_(document.name) {}

  Results results;

  [[nodiscard]] std::string_view text() const { return text_; }
  void move_to(std::size_t offset) { offset_ = offset; }
  [[noreturn]] void fail(const std::string& cause, const std::string& fix = "") const;

  // Calls `read` with each line, without its newline.
  template <class Read>
  void each_line(Read read) {
    for (std::size_t start = 0; start < text_.size();) {
      const std::string_view line = first_line(text_.substr(start));
      move_to(start);
      start += line.size() + 1;
      read(line);
    }
  }
  // Whether the present line is the last, and has no newline.
  [[nodiscard]] bool is_unterminated() const;

  // Fails unless `text` is a finite number.
  [[nodiscard]] double number(std::string_view text) const;

  // Entries of one name, context and `source` are repetitions. Another source under the same
  // name is another benchmark, and gets "#2" in its context.
  Identity identify(std::string name, std::string context = "", const std::string& source = "");
  // For formats that never repeat a benchmark.
  Identity identify_new(std::string name, std::string context = "");

  // `value` is in the metric's base unit. One that is not finite becomes an absence.
  void add(const Identity& identity, const Metric& metric, double value);
  void add_absence(Absence::Kind kind, const Identity& identity, const Metric& metric,
                   std::string_view message);
  void describe_machine(const std::string& key, std::string_view value);

 private:
  std::string_view text_;
  std::string name_;
  std::size_t offset_ = 0;
  std::size_t entries_ = 0;
  // Freeing a large suite's entries one by one would leave the heap in crumbs.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<Identity, std::pmr::map<std::string, std::size_t>, IdentityHash> sources_{
      &arena_};
  std::pmr::unordered_map<std::pair<Identity, std::string>, std::size_t, IdentityHash> readings_{
      &arena_};
};

// The time of one iteration, under the name that every format gives it.
const Metric& time_metric();

// Shown, and by default not gated. `reason` completes "It".
Metric ungated(Metric metric, const std::string& reason);
Metric warning_only(Metric metric);

// Whether `list` is a list, and its first item has `key`.
bool first_item_has(const JsonField& list, std::string_view key);

// "key=value" for each member, in order of key.
std::vector<std::string> parameters_of(const JsonField& object);

}  // namespace perfgate::formats
