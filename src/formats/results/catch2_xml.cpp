#include <fmt/format.h>

#include <pugixml.hpp>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

constexpr int deepest_xml_nesting = 64;

const Expression& catch2_root() {
  static const Expression root(R"(<(Catch2TestRun|Catch)[\s>])");
  return root;
}

class Catch2XmlReader {
 public:
  Catch2XmlReader(Collector& out, std::size_t start) : out_(out), start_(start) {}

  // `place` is the test case and its sections, which is all that makes a name unique.
  void read(pugi::xml_node parent, const std::string& place, int depth) {
    if (depth > deepest_xml_nesting)
      out_.fail(fmt::format("the XML is nested more than {} deep", deepest_xml_nesting));
    for (const pugi::xml_node node : parent.children()) {
      if (node.type() != pugi::node_element) continue;
      move_to(node);
      const std::string_view element = node.name();
      const std::string name = node.attribute("name").value();
      if (element == "BenchmarkResults") {
        read_benchmark(node, out_.identify_new(name, place));
      } else if (element == "TestCase") {
        read_test_case(node, name, depth);
      } else {
        read(node, element == "Section" ? fmt::format("{}/{}", place, name) : place, depth + 1);
      }
    }
  }

 private:
  void move_to(pugi::xml_node node) {
    out_.move_to(start_ + static_cast<std::size_t>(node.offset_debug()));
  }

  void read_benchmark(pugi::xml_node node, const Identity& identity) {
    const pugi::xml_node mean = node.child("mean");
    if (const pugi::xml_node failed = node.child("failed"); failed || !mean) {
      return out_.add_absence(Absence::Kind::failed, identity, time_metric(),
                              failed.attribute("message").as_string("it has no mean"));
    }
    move_to(mean);
    try {
      out_.add(identity, time_metric(),
               out_.figure(mean.attribute("value").value(), time_metric()) * 1e-9);
    } catch (const Error& error) {
      out_.add_unread(error.problem());
    }
  }

  // An assertion that fails keeps the benchmarks after it from running.
  void read_test_case(pugi::xml_node node, const std::string& name, int depth) {
    const std::size_t known = out_.results.absences.size();
    read(node, name, depth + 1);
    if (out_.results.absences.size() > known) return;
    const pugi::xml_node result = node.child("OverallResult");
    if (!result.attribute("success").as_bool(true)) {
      out_.add_absence(Absence::Kind::failed, {name, name}, time_metric(), "the test case failed");
    } else if (result.attribute("skips").as_int() > 0) {
      out_.add_absence(Absence::Kind::skipped, {name, name}, time_metric(),
                       node.child_value("Skip"));
    }
  }

  Collector& out_;
  std::size_t start_;
};

}  // namespace

bool is_catch2_xml(std::string_view text) {
  return catch2_root().is_in(text);
}

void read_catch2_xml(Collector& out) {
  static const Expression closing("</(Catch2TestRun|Catch)>");
  const std::string_view text = out.text();
  // Log lines may stand around it, and the output of several programs may follow on.
  for (std::size_t start = catch2_root().find(text); start != std::string_view::npos;) {
    const std::size_t last_tag = closing.find(text, start);
    const std::size_t end =
        last_tag == std::string_view::npos ? text.size() : text.find('>', last_tag) + 1;
    out.take(start, end);
    pugi::xml_document document;
    const auto parsed = document.load_buffer(text.data() + start, end - start, pugi::parse_default,
                                             pugi::encoding_utf8);
    if (!parsed) {
      out.move_to(start + static_cast<std::size_t>(parsed.offset));
      out.fail(fmt::format("this is not valid XML, or is cut off: {}", parsed.description()),
               "give the whole report; if the program prints, have it write that with --out FILE");
    }
    Catch2XmlReader(out, start).read(document, "", 0);
    start = catch2_root().find(text, end);
  }
}

}  // namespace perfgate::formats
