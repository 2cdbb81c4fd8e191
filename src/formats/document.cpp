#include "formats/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "formats/expression.hpp"
#include "formats/log/signs.hpp"
#include "formats/results/forms.hpp"
#include "util/lists.hpp"

namespace perfgate::formats {
namespace {

// Gives each reader that `is_wanted` its turn at what the earlier ones have left.
class Sweep {
 public:
  Sweep(const Document& document, std::function<bool(std::string_view)> is_wanted)
      : out(document), is_wanted_(std::move(is_wanted)) {}

  Collector out;
  // What went wrong in text that gave no result, and so may be a mere log line.
  std::optional<Error> mishap;
  std::string recognised;  // The first format whose reader had a turn.

  void read(std::vector<Stream>& streams) {
    for (Stream& stream : streams) {
      read_json(stream);
      if (trim(stream.text).empty()) continue;
      for (const TextForm& form : text_forms()) read_text(stream, form);
    }
  }

  void read_text(Stream& stream, const TextForm& form) {
    if (!is_wanted_(form.format) || !form.is(stream.text)) return;
    begin(stream, form.format, false);
    try {
      form.read(out);
      out.end();
    } catch (const Error& error) {
      if (out.end()) throw;
      if (!mishap) mishap = error;
    }
  }

 private:
  void begin(Stream& stream, std::string_view format, bool is_json) {
    out.begin(stream, format, is_json);
    if (recognised.empty()) recognised = format;
  }

  // Log lines may stand around a value, and another may follow it, even on the same line.
  void read_json(Stream& stream) {
    static const Expression opening(R"(^[ \t]*(\{\s*("|\z)|\[\s*(\{|\]|\z)))");
    const std::string_view text = stream.text;
    std::size_t at = opening.find(text);
    if (at == std::string_view::npos) return;
    JsonDocument json(text, out.document.name, "give the harness's whole output, as it was written",
                      stream.lines_before);
    bool has_read_some = false;
    while (at != std::string_view::npos) {
      const std::size_t start = at;
      const auto root = parse(json, stream, at, has_read_some);
      const auto forms = json_forms();
      const auto form = std::ranges::find_if(forms, [&](auto& it) { return root && it.is(*root); });
      if (root && form != forms.end() && is_wanted_(form->format)) {
        begin(stream, form->format, true);
        out.take(start, at);
        form->read(*root, out);
        has_read_some = true;
      }
      at = std::min(std::max(at, start + 1), text.size());
      if (!root || !(text.substr(at).starts_with('{') || text.substr(at).starts_with("[{")))
        at = opening.find(text, at);
    }
    out.end();
  }

  // Empty if it is broken, as a log line may be that only starts like JSON. `at` moves past it.
  std::optional<JsonField> parse(JsonDocument& json, Stream& stream, std::size_t& at,
                                 bool follows_results) {
    static const Expression next_value(R"(^[\[{])");
    const std::string_view text = stream.text;
    const std::size_t start = at;
    try {
      return json.value_at(at);
    } catch (const Error& error) {
      const std::size_t fault = std::min(at, text.size());
      const bool is_one_line = text.find('\n', start) >= fault;
      const std::size_t end = std::min(
          is_one_line ? text.find('\n', fault) : next_value.find(text, fault), text.size());
      const bool is_results = has_a_harness_key(text.substr(start, end - start)) ||
                              (follows_results && trim(text.substr(fault)).empty());
      if (!is_results && mishap) return std::nullopt;
      out.begin(stream, "", true);
      out.move_to(fault);
      const auto cause = diagnose_json(text, fault);
      const Problem problem = cause ? cause->after(out.place() + ": ") : error.problem();
      if (!is_results) {
        mishap.emplace(problem);
        return std::nullopt;
      }
      take_lines_of_json(text, start, at = end);
      out.add_unread(problem);
      return std::nullopt;
    }
  }

  // Where broken JSON ends is not known, so any other line is left to the other readers.
  void take_lines_of_json(std::string_view text, std::size_t start, std::size_t end) {
    static const Expression of_json(R"(\A[ \t]*["{}\[\]])");
    each_whole_line(text.substr(start, end - start), [&](std::string_view line) {
      if (of_json.is_in(line)) out.take(start, start + line.size());
      start += line.size();
    });
  }

  std::function<bool(std::string_view)> is_wanted_;
};

class DocumentReader {
 public:
  DocumentReader(std::string_view format, const Document& document, std::string text)
      : format_(format),
        document_(document),
        streams_(streams_of(std::move(text), document.name)),
        own_(document,
             [format](std::string_view each) { return format == any_format || each == format; }),
        others_(document, [format](std::string_view each) { return each != format; }) {}

  Results read() && {
    own_.read(streams_);
    if (format_ == plainest_form().format) read_plainest(own_);
    if (format_ != any_format) look_for_other_formats();
    name_the_formats();
    look_for_what_is_left();
    if (format_ == any_format && !has_results() && unread().empty()) read_plainest(own_);
    if (!has_results()) explain_the_lack();
    if (format_ == any_format) mention_plainest();
    name_the_formats();
    return std::move(own_.out.results);
  }

 private:
  [[nodiscard]] bool has_results() const { return !own_.out.finds.empty(); }
  std::vector<Problem>& unread() { return own_.out.results.unread; }

  void name_the_formats() {
    auto formats = transformed(own_.out.finds, &Collector::Find::format);
    std::ranges::sort(formats);
    own_.out.results.format = join(formats, ", ");
  }

  void read_plainest(Sweep& sweep) {
    for (Stream& stream : streams_) sweep.read_text(stream, plainest_form());
  }

  template <class Read>
  static void try_to(Read read) {
    try {
      read();
    } catch (const Error&) {
      // What it has found so far is enough to say what it is.
    }
  }

  void look_for_other_formats() {
    try_to([&] {
      others_.read(streams_);
      if (!has_results()) read_plainest(others_);
    });
    if (!has_results()) return;
    for (const auto& [format, place, name] : others_.out.finds) {
      unread().push_back(
          {fmt::format("{}: there are {} results too, such as {}", place, format, quote(name)),
           fmt::format("give the format as '{}', to have all of them read", any_format)});
    }
  }

  void mention_plainest() {
    try_to([&] { read_plainest(others_); });
    for (const auto& [format, place, name] : others_.out.finds) {
      own_.out.results.notices.push_back(
          fmt::format("{} and any lines like it were taken for log lines. If {} and those are {} "
                      "results, give them a file of their own.",
                      place, quote(name), format));
    }
  }

  void look_for_what_is_left() {
    constexpr std::size_t most = 100;
    Collector& out = own_.out;
    for (const Problem& problem : unread()) look_alikes_.push_back({problem});
    std::optional<NamesRead> names;
    for (Stream& stream : streams_) {
      out.begin(stream, "", false);
      for (auto& [offset, what] : results_left_in(stream.text)) {
        if (!names) names.emplace().add(out.results);
        if (names->covers(what) || unread().size() >= most) continue;
        out.move_to(offset);
        unread().push_back(what.problem = what.problem.after(out.place() + ": "));
        look_alikes_.push_back(std::move(what));
      }
    }
  }

  [[noreturn]] void explain_the_lack() {
    using Holds = NoResults::Holds;
    if (!others_.out.finds.empty())
      throw not_that_format(format_, document_, others_.out.finds.front().format);
    if (!unread().empty()) throw NoResults(unread().front(), Holds::look_alikes, look_alikes_);
    if (own_.mishap && !own_.recognised.empty()) throw Error(*own_.mishap);
    if (own_.mishap) throw NoResults(own_.mishap->problem(), Holds::other_text);
    const bool is_whole = std::ranges::any_of(
        streams_, [](const Stream& stream) { return is_a_run_of_nothing(stream.text); });
    if (own_.recognised.empty() && !is_whole) throw not_that_format(format_, document_);
    throw NoResults({fmt::format("{}:{}: this {}output ends with no benchmark's result",
                                 document_.name, line_number(document_.text, document_.text.size()),
                                 own_.recognised.empty() ? "" : own_.recognised + " "),
                     "check that the harness ran its benchmarks, and that the file is not cut off"},
                    is_whole ? Holds::a_run_of_nothing : Holds::other_text);
  }

  std::string_view format_;
  const Document& document_;
  std::vector<Stream> streams_;
  Sweep own_;
  Sweep others_;
  std::vector<LookAlike> look_alikes_;
};

}  // namespace

Results read_results(std::string_view format, const Document& document, std::string text) {
  return DocumentReader(format, document, std::move(text)).read();
}

NoResults not_that_format(std::string_view format, const Document& document,
                          const std::string& other) {
  const auto refusal = [&](const std::string& cause, const std::string& fix) {
    return NoResults({document.name + ":1: " + cause, fix},
                     other.empty() ? NoResults::Holds::other_text : NoResults::Holds::look_alikes);
  };
  if (other.empty() && document.text.find('\0') != std::string_view::npos)
    return refusal("this is not UTF-8 text (it may be UTF-16, compressed, or binary)",
                   "unpack it, or save it as UTF-8");
  if (format == any_format) {
    return refusal("this is in no format that perfgate knows",
                   "give the output of one of: " + join(format_names(), ", ") +
                       " (for csv, with a header 'benchmark,metric,value,unit')");
  }
  std::string fix = format == "csv"
                        ? "write a header 'benchmark,metric,value,unit', then a row for each sample"
                        : "check that the harness ran, and wrote this format";
  if (!other.empty()) fix = fmt::format("it looks like {}: name that format, or none", other);
  return refusal(
      format == "csv" ? "this is not perfgate's csv" : fmt::format("this is not {} output", format),
      fix);
}

}  // namespace perfgate::formats
