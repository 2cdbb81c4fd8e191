#pragma once

#include <map>
#include <memory_resource>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "formats/formats.hpp"
#include "formats/log/streams.hpp"
#include "util/json/read.hpp"
#include "util/units.hpp"

// What the readers share. Private to this folder.
namespace perfgate::formats {

// Gathers the readers' findings, and knows their place in the document for any error.
//
// A reader takes each line that gives a result out of the text. What looks like a result and is
// left at the end has been missed, whatever the reason, and is reported.
class Collector {
 public:
  explicit Collector(const Document& source) : document(source) {}

  // The first result in a format.
  struct Find {
    std::string format;
    std::string place;
    std::string name;
  };

  const Document& document;
  Results results;
  std::vector<Find> finds;
  double iterations = 0;  // As in Reading, for later values.

  // Around each reader's turn. `end` removes what it took, and says whether there was any.
  void begin(Stream& stream, std::string_view format, bool is_json);
  bool end();
  void take(std::size_t start, std::size_t end) { taken_.emplace_back(start, end); }
  // Adding a value or an absence does this too.
  void take_line();

  [[nodiscard]] std::string_view text() const { return stream_->text; }
  void move_to(std::size_t offset) { offset_ = offset; }
  // As "file:12".
  [[nodiscard]] std::string place() const;

  // Gives up on the present line or entry. Outside of one, and where the text is cut off, that ends
  // the reading.
  [[noreturn]] void fail(const std::string& cause, const std::string& fix = "") const;
  // Reports a result as lost, and goes on.
  void report(const std::string& cause, const std::string& fix = "");
  void add_unread(const Problem& problem);

  // Calls `read` with each line that is left, without its newline.
  template <class Read>
  void each_line(Read read) {
    for (std::size_t start = 0; start < text().size(); start += line_.size() + 1) {
      line_ = first_line(text().substr(start));
      if (line_ == taken_line) continue;
      move_to(start);
      try {
        read(line_);
      } catch (const Error& error) {
        if (is_unterminated()) throw;
        add_unread(error.problem());
      }
    }
    line_ = {};
  }
  template <class Read>
  void in_entry(const JsonField& entry, Read read) {
    move_to(entry.offset());
    try {
      read();
    } catch (const Error& error) {
      add_unread(error.problem());
    }
  }
  template <class Read>
  void each_entry(const std::vector<JsonField>& entries, Read read) {
    for (const JsonField& entry : entries) in_entry(entry, [&] { read(entry); });
  }
  // Whether the present line is the last, and has no newline.
  [[nodiscard]] bool is_unterminated() const;

  // Fails unless `text` is a finite number.
  [[nodiscard]] double number(std::string_view text) const;
  // The same, but it is not finite if `text` says so, or if it is wrong and `metric` is not gated.
  [[nodiscard]] double figure(std::string_view text, const Metric& metric) const;

  // Entries of one name, context and `source` are repetitions. Another source under the same
  // name is another benchmark, and gets "#2" in its context. So is another format or stream.
  Identity identify(std::string name, std::string context = "", const std::string& source = "");
  // For formats that never repeat a benchmark.
  Identity identify_new(std::string name, std::string context = "");
  // Whether the JSON of `format` gave a benchmark of this name.
  [[nodiscard]] bool json_gave(std::string_view format, const std::string& name) const;

  // Holds for later values. Those under different settings are not pooled.
  void set_settings(const Settings& settings);
  // `value` is in the metric's base unit. One that is not finite becomes an absence, and so does
  // any that is wrong in a metric that is not gated. Null unless it was added.
  Reading* add(const Identity& identity, const Metric& metric, double value);
  void add_absence(Absence::Kind kind, const Identity& identity, const Metric& metric,
                   std::string_view message, const std::string& fix = "");
  void describe_machine(const std::string& key, std::string_view value);

 private:
  [[nodiscard]] Problem problem(const std::string& cause, const std::string& fix) const;
  void note_find(const Identity& identity);

  Stream* stream_ = nullptr;
  std::string format_;
  bool is_json_ = false;
  std::string turn_;  // Stands for the stream and the format.
  std::string_view line_;
  std::size_t offset_ = 0;
  std::size_t entries_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> taken_;
  std::map<std::pair<const Stream*, std::string>, std::size_t> turns_;
  std::map<Identity, std::size_t> ordinals_;  // From 2 on.
  std::map<std::string, std::set<std::string>, std::less<>> names_in_json_;
  // Each, with what stands for it in a key of `readings_`.
  std::map<Settings, std::pair<std::shared_ptr<const Settings>, std::string>> all_settings_;
  std::pair<std::shared_ptr<const Settings>, std::string> settings_;
  // Freeing a large suite's entries one by one would leave the heap in crumbs.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<Identity, std::pmr::map<std::string, std::size_t>, IdentityHash> sources_{
      &arena_};
  std::pmr::unordered_map<std::pair<Identity, std::string>, std::size_t, IdentityHash> readings_{
      &arena_};
};

// The time of one iteration, under the name that every format gives it.
const Metric& time_metric();
// The same, from a harness that subtracts its own overhead. Under a cycle, that is all that shows.
const Metric& net_time_metric();

// Shown, and by default not gated. `reason` completes "It".
Metric ungated(Metric metric, const std::string& reason);
Metric warning_only(Metric metric);
// For a figure that is printed in steps of this size. One step may be a change of next to nothing.
Metric in_steps_of(double step, Metric metric);
// Whether it can fail a run that has no rule for it.
bool is_gated(const Metric& metric);

// For a figure that should not cost its benchmark's others.
double number_or_nan(const JsonField& figure);

// Whether `list` is a list, and its first item has `key`.
bool first_item_has(const JsonField& list, std::string_view key);

// "key=value" for each member, in order of key.
std::vector<std::string> parameters_of(const JsonField& object);

}  // namespace perfgate::formats
