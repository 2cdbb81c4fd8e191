#include "util/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <filesystem>
#include <utility>
#include <vector>

#include "util/lists.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

constexpr std::size_t shortest_secret = 4;
constexpr std::size_t piece_bytes = 12;

struct Secret {
  std::string text;  // One line.
  std::string mask;  // Empty if it is masked only in output.
};

// The index of pieces finds them all in one pass, however long the secrets are.
struct Secrets {
  static constexpr std::size_t buckets = 4096;

  std::vector<Secret> longest_first;
  std::vector<std::vector<std::string>> pieces;  // By their first two bytes.

  std::vector<std::string>& pieces_like(std::string_view text) {
    pieces.resize(buckets);
    return pieces[(static_cast<unsigned char>(text[0]) * 67U +
                   static_cast<unsigned char>(text[1])) %
                  buckets];
  }
};

Secrets& known_secrets() {
  static Secrets secrets;
  return secrets;
}

std::string mask_for(const std::string& variable, const std::string& secret) {
  boost::crc_16_type checksum;
  checksum.process_bytes(secret.data(), secret.size());
  return fmt::format("%{}.{:04x}%", variable, checksum.checksum());
}

// A program may print a key's lines apart, or indent them.
void add_lines_of(const std::string& variable, std::string_view value, Masking masking) {
  static const ByteRegex setting("(?i)true|false|none|null");
  static const ByteRegex weak(R"(.{0,7}|[A-Za-z]{8,11}|\d{8,11})");
  Secrets& secrets = known_secrets();
  auto& all = secrets.longest_first;
  for (const std::string& line : split_and_trim(value, '\n')) {
    if (line.size() < shortest_secret || RE2::FullMatch(line, setting)) continue;
    auto place = std::ranges::find(all, line, &Secret::text);
    if (place == all.end()) {
      const auto is_shorter = [&](const Secret& other) { return other.text.size() < line.size(); };
      place = all.insert(std::ranges::find_if(all, is_shorter), {line});
      const std::size_t size = std::min(line.size(), piece_bytes);
      for (std::string_view rest = line; rest.size() >= size; rest.remove_prefix(1))
        add_once(secrets.pieces_like(rest), std::string(rest.substr(0, size)));
    }
    if (masking == Masking::everywhere && place->mask.empty() && !RE2::FullMatch(line, weak))
      place->mask = mask_for(variable, line);
  }
}

// A forge also takes a token in place of the user's name.
void add_logins_of_urls(const std::string& variable, const std::string& value, Masking masking) {
  constexpr std::size_t shortest_token = 20;
  static const ByteRegex url(R"(://([^\s/:@]*)(?::([^\s/]+))?@)");
  re2::StringPiece rest(value);
  for (std::string user, password; RE2::FindAndConsume(&rest, url, &user, &password);) {
    if (user.size() >= shortest_token) add_lines_of(variable, user, masking);
    add_lines_of(variable, password, masking);
  }
}

bool names_a_secret(std::string name) {
  static const ByteRegex start_of_a_word("([a-z])([A-Z])");
  static const ByteRegex harmless(
      "(cache|comment|partition|primary|project|public|sort|step)[_-]key|(auth|token)_ur[il]|"
      "token(s|iz|is)|^(key|pass)_|^pwd$|pass_env|"
      ".*[_-](count|dir|file|length|limit|name|paths?|size|type|user(name)?|usr)$");
  static const ByteRegex secret(
      "secret|token|pass(word|wd|phrase)|credential|webhook|(api|access|private)key|pass$|"
      R"((^|[_-])(auth|authorization|jwt|keys?|pass|pat|psw|pwd?)\d*([_-]|$))");
  RE2::GlobalReplace(&name, start_of_a_word, R"(\1_\2)");
  name = lower_case(name);
  RE2::GlobalReplace(&name, harmless, "_");
  return RE2::PartialMatch(name, secret);
}

}  // namespace

void add_secret(const std::string& variable, const std::string& value, Masking masking) {
  const std::string first_path = value.substr(0, value.find(':'));  // It may be a list, like PATH.
  std::error_code unknown;
  if (!value.starts_with('/') || !std::filesystem::exists(first_path, unknown))
    add_lines_of(variable, value, masking);
}

void add_secrets_in(const std::map<std::string, std::string>& environment, Masking masking) {
  const auto listed = split(value_at(environment, list_of_secret_names), ' ');
  for (const auto& [name, value] : environment) {
    if (name != list_of_secret_names && names_a_secret(name)) add_secret(name, value, masking);
    if (contains(listed, name)) add_secret(name, value, Masking::in_output);
    add_logins_of_urls(name, value, masking);
  }
}

std::string masked(std::string text) {
  for (const auto& [secret, mask] : known_secrets().longest_first) {
    if (!mask.empty() && contains(text, secret)) text = replace_all(std::move(text), secret, mask);
  }
  return text;
}

bool differ_only_by_masks(const std::string& one, const std::string& two) {
  const auto is_masked = [](const std::string& shown, const std::string& whole) {
    return shown.find('%') != std::string::npos && shown == masked(whole);
  };
  return is_masked(one, two) || is_masked(two, one);
}

std::string masked_output(std::string_view output) {
  Secrets& secrets = known_secrets();
  std::string text = without_colour(output);  // A program may colour a part of a secret.
  if (secrets.longest_first.empty()) return text;

  std::vector<bool> is_secret(text.size());
  const auto mark = [&](std::size_t start, std::size_t count) {
    std::fill_n(is_secret.begin() + static_cast<std::ptrdiff_t>(start), count, true);
  };
  for (std::string_view rest = text; rest.size() >= shortest_secret; rest.remove_prefix(1)) {
    for (const std::string& piece : secrets.pieces_like(rest)) {
      if (rest.starts_with(piece)) mark(text.size() - rest.size(), piece.size());
    }
  }
  for (const Secret& each : secrets.longest_first) {
    const std::string_view secret = each.text;
    for (std::size_t size = shortest_secret; size < std::min(secret.size(), piece_bytes); ++size) {
      if (text.starts_with(secret.substr(secret.size() - size))) mark(0, size);
      if (text.ends_with(secret.substr(0, size))) mark(text.size() - size, size);
    }
  }

  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_secret[at]) {
      shown += text[at];
    } else if (at == 0 || !is_secret[at - 1]) {
      shown += "***";
    }
  }
  return shown;
}

Problem masked_output(const Problem& problem) {
  return {masked_output(problem.cause), masked_output(problem.fix), masked_output(problem.detail)};
}

std::string OutputMask::add(std::string_view chunk) {
  constexpr std::size_t longest_line = 1 << 16;
  const std::size_t end =
      line_.size() > longest_line ? chunk.size() : chunk.find_last_of("\n\r") + 1;
  line_ += chunk.substr(0, end);
  std::string lines = end > 0 ? finish() : "";
  line_ += chunk.substr(end);
  return lines;
}

std::string OutputMask::finish() {
  return masked_output(std::exchange(line_, {}));
}

}  // namespace perfgate
