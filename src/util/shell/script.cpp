#include "util/shell/script.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "util/regex.hpp"
#include "util/shell/command.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

std::string last_part_of(std::string_view word) {
  return std::string(word.substr(word.rfind('/') + 1));
}

}  // namespace

// Reads one list of commands. What is inside ( ), $( ), backticks or `sh -c` has a parser of its
// own.
class Script::Parser {
 public:
  Parser(Script& script, re2::StringPiece& rest, const Parser* outer = nullptr)
      : script_(script),
        rest_(rest),
        depth_(outer != nullptr ? outer->depth_ + 1 : 0),
        is_tested_(outer != nullptr && outer->is_tested_),
        list_start_(script.steps_.size()) {}

  void read_until(std::string_view closer) {
    static const ByteRegex gap(R"((?:[ \t\r]|\\\n)*(?:#[^\n]*)?)");
    static const ByteRegex here_document(R"(<<-?[ \t]*["'\\]?(\w+)["']?)");
    static const ByteRegex redirection(R"(&?[<>]+[&|]?)");
    static const ByteRegex sign(R"((\|\||&&|\|&?|[;&\n()]))");
    constexpr std::size_t deepest = 64;
    if (depth_ > deepest) rest_ = {};
    for (std::string text; RE2::Consume(&rest_, gap) && !rest_.empty();) {
      if (RE2::Consume(&rest_, here_document, &document_end_) || RE2::Consume(&rest_, redirection))
        continue;
      if (!RE2::Consume(&rest_, sign, &text)) {
        take_word(read_word());
      } else if (text == closer) {
        break;
      } else if (text == "(") {
        Parser(script_, rest_, this).read_until(")");
        is_continued_ = false;
      } else {
        take_sign(text);
      }
    }
    end_step();
  }

 private:
  void read_inner(const std::string& text) {
    re2::StringPiece inner(text);
    Parser(script_, inner, this).read_until("");
  }

  // Without its quotes. A command in it leaves only a $.
  std::string read_word() {
    static const ByteRegex literal(R"(\\\n|\\(.)|'([^']*)'|([^\s;&|()<>"'`$\\]+))");
    static const ByteRegex in_quotes(R"(\\\n|\\([$`"\\])|([^"`$\\]+)|(\\))");
    static const ByteRegex backticks(R"(`([^`]*)`)");
    std::string word;
    for (bool is_quoted = false; !rest_.empty();) {
      std::array<std::string, 3> parts;
      auto& [first, second, third] = parts;
      if (RE2::Consume(&rest_, is_quoted ? in_quotes : literal, &first, &second, &third)) {
        word.append(first).append(second).append(third);
      } else if (RE2::Consume(&rest_, backticks, &first)) {
        read_inner(first);
        word += '$';
      } else if (!is_quoted && contains(" \t\r\n;&|()<>", rest_[0])) {
        break;
      } else if (rest_.starts_with("$(")) {
        rest_.remove_prefix(2);
        Parser(script_, rest_, this).read_until(")");
        word += '$';
      } else {
        if (rest_[0] != '"') word += rest_[0];
        is_quoted = is_quoted != (rest_[0] == '"');
        rest_.remove_prefix(1);
      }
    }
    return word;
  }

  void take_word(const std::string& word) {
    is_continued_ = false;
    if (words_.empty() && take_keyword(word)) return;
    if (!words_.empty() && words_.back().starts_with('-') && awaits_a_script(join(words_, " ")))
      read_inner(word);
    words_.push_back(word);
  }

  bool take_keyword(const std::string& word) {
    const auto is_one_of = [&](std::string_view all) { return contains(words_of(all), word); };
    if (is_one_of("until break") || (word == "!" && is_in_a_while_)) script_.retries_ = true;
    is_in_a_while_ = word == "while";
    if (is_one_of("if while until for case {")) {
      outer_list_starts_.push_back(std::exchange(list_start_, script_.steps_.size()));
    } else if (is_one_of("fi done esac }") && !outer_list_starts_.empty()) {
      list_start_ = outer_list_starts_.back();
      outer_list_starts_.pop_back();
    }
    if (is_one_of("if elif while until then do")) is_tested_ = !is_one_of("then do");
    is_negated_ = is_negated_ || word == "!";
    return is_one_of("if elif while until then do else fi done esac { } !");
  }

  void take_sign(const std::string& sign) {
    static const ByteRegex gives_up(R"(^\s*(?:exit|return) +[1-9])");
    end_step();
    if (sign == "\n" && !document_end_.empty()) {
      const std::string end = std::exchange(document_end_, {});
      for (std::string_view line; trim(line) != end && !rest_.empty();) {
        line = first_line({rest_.data(), rest_.size()});
        rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
      }
    }
    for (std::size_t i = list_start_; sign == "||" && i < script_.steps_.size(); ++i) {
      Step& step = script_.steps_[i];
      step.gives_up =
          (step.gives_up || step.guard == Guard::none) && RE2::PartialMatch(rest_, gives_up);
      step.guard =
          std::max(step.guard, i < script_.chain_start_ ? Guard::distant : Guard::fallback);
    }
    is_continued_ = sign == "&&" || sign.starts_with('|') || (sign == "\n" && is_continued_);
    if (!is_continued_ || sign == "|" || sign == "|&") script_.chain_start_ = script_.steps_.size();
    if (!is_continued_) list_start_ = script_.steps_.size();
  }

  void end_step() {
    const bool is_tested = std::exchange(is_negated_, false) || is_tested_;
    if (words_.empty()) return;
    Step step{.text = join(std::exchange(words_, {}), " "),
              .guard = is_tested ? Guard::test : Guard::none};
    for (const std::string_view word : words_of(step.text)) {
      step.names.insert(last_part_of(word));
      if (step.program.empty() && !contains(word, '=')) step.program = last_part_of(word);
    }
    script_.steps_.push_back(std::move(step));
  }

  Script& script_;
  re2::StringPiece& rest_;
  std::size_t depth_;
  bool is_tested_;
  std::size_t list_start_;  // The first step that a || would now provide for.
  std::vector<std::size_t> outer_list_starts_;
  std::vector<std::string> words_;
  std::string document_end_;
  bool is_negated_ = false;
  bool is_in_a_while_ = false;
  bool is_continued_ = false;  // After &&, || or |, a newline does not end the list.
};

void Script::add(std::string_view text) {
  text_.append(text) += '\n';
  re2::StringPiece rest(text.data(), text.size());
  Parser(*this, rest).read_until("");
}

bool Script::is_a_makefile(const fs::path& file) {
  return lower_case(file.filename().string()).ends_with("makefile");
}

void Script::add_file(const fs::path& file, const std::string& text) {
  static const ByteRegex of_a_shell(R"(^#![^\n]*sh\b)");
  static const ByteRegex recipe(R"((?m)^\t[@+]*((?:\\\n|.)*))");
  static const ByteRegex json_text(R"re(: *"((?:[^"\\]|\\.)*)")re");
  if (is_a_makefile(file)) {
    for (const std::string& line : captures(text, recipe)) {
      const std::size_t first = steps_.size();
      add(line.substr(line.starts_with('-') ? 1 : 0));
      for (std::size_t i = first; line.starts_with('-') && i < steps_.size(); ++i)
        steps_[i].guard = std::max(steps_[i].guard, Guard::fallback);
    }
  } else if (file.filename() == "package.json") {
    for (const std::string& value : captures(text, json_text))
      add(replace_all(value, "\\\"", "\""));
  } else if (file.extension() == ".sh" || RE2::PartialMatch(text, of_a_shell)) {
    add(text);
  }
}

bool Script::mentions(std::string_view part) const {
  return contains(text_, part);
}

const Script::Step* Script::step_of(std::string_view command, bool is_surely_here) const {
  const std::vector<std::string> names = transformed(words_of(command), last_part_of);
  const auto likeness = [&](const Step& step) {
    const auto is_shared = [&](const std::string& name) { return step.names.contains(name); };
    return std::pair(std::ranges::count_if(names, is_shared),
                     !names.empty() && step.program == names.front());
  };
  const auto best = std::ranges::max_element(steps_, {}, likeness);
  if (best == steps_.end()) return nullptr;
  const auto [shared, has_the_program] = likeness(*best);
  const bool expands = best->text.find_first_of("$*") != std::string::npos;
  const bool is_spelt_out =
      2 * shared > std::ssize(names) || (expands && (shared > 1 || has_the_program));
  return shared > 0 && (is_spelt_out || is_surely_here) ? &*best : nullptr;
}

}  // namespace perfgate
