#include "util/secrets.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>
#include <vector>

#include "util/text.hpp"

namespace perfgate {
namespace {

constexpr std::size_t shortest_secret = 4;
constexpr std::size_t piece_bytes = 12;

// Finds every piece of a secret in one pass, however long the secrets are.
class Pieces {
 public:
  void add(std::string_view secret) {
    by_start_.resize(buckets);
    const std::size_t size = std::min(secret.size(), piece_bytes);
    for (; secret.size() >= size; secret.remove_prefix(1))
      add_once(by_start_[bucket_of(secret)], std::string(secret.substr(0, size)));
  }

  void mark(std::string_view text, std::vector<bool>& is_secret) const {
    if (by_start_.empty()) return;
    for (std::size_t at = 0; at + shortest_secret <= text.size(); ++at) {
      const std::string_view rest = text.substr(at);
      for (const std::string& piece : by_start_[bucket_of(rest)]) {
        if (rest.starts_with(piece)) mark_bytes(at, piece.size(), is_secret);
      }
    }
  }

  // `is_secret` grows as far as its last mark, so most texts cost no memory.
  static void mark_bytes(std::size_t start, std::size_t count, std::vector<bool>& is_secret) {
    is_secret.resize(std::max(is_secret.size(), start + count));
    std::fill_n(is_secret.begin() + static_cast<std::ptrdiff_t>(start), count, true);
  }

 private:
  static constexpr std::size_t buckets = 4096;
  static std::size_t bucket_of(std::string_view text) {
    return (static_cast<unsigned char>(text[0]) * 67U + static_cast<unsigned char>(text[1])) %
           buckets;
  }

  std::vector<std::vector<std::string>> by_start_;
};

struct Secrets {
  std::set<std::string> lines;
  Pieces distinctive;
  Pieces ordinary;
};

Secrets& known_secrets() {
  static Secrets secrets;
  return secrets;
}

bool could_turn_up_by_chance(const std::string& secret) {
  static const RE2 short_or_plain(R"((?s).{0,7}|[A-Za-z]{8,11}|\d{8,11})", RE2::Latin1);
  return RE2::FullMatch(secret, short_or_plain);
}

// A program may print a key's lines apart, or indent them.
void add_lines_of(std::string_view secret) {
  static const RE2 setting("(?i)true|false|none|null", RE2::Latin1);
  Secrets& secrets = known_secrets();
  for (const std::string& whole : split(secret, '\n')) {
    const std::string line(trim(whole));
    if (line.size() < shortest_secret || RE2::FullMatch(line, setting)) continue;
    if (secrets.lines.insert(line).second)
      (could_turn_up_by_chance(line) ? secrets.ordinary : secrets.distinctive).add(line);
  }
}

// False if there is none.
bool add_passwords_of_urls(std::string_view text) {
  static const RE2 url(R"(://[^\s/:@]*:([^\s/]+)@)", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  bool has_one = false;
  for (std::string password; RE2::FindAndConsume(&rest, url, &password); has_one = true)
    add_lines_of(password);
  return has_one;
}

bool names_a_secret(const std::string& name) {
  static const RE2 secret(
      "(?i).*(TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)S?|CREDENTIALS?|JWT|(API|ACCESS|PRIVATE)[_-]?KEYS?"
      ")"
      R"(\d*([_-].*)?|(.*[_-])?(KEY|PASS|PAT|AUTH)|.+_(PWD|PSW))",
      RE2::Latin1);
  static const RE2 only_about_one(
      "(?i).*[_-](FILE|PATH|DIR|URL|NAME|USER(NAME)?|USR|TYPE|COUNT|LENGTH|SIZE|LIMIT)|"
      "(.*[_-])?(CACHE|COMMENT|PROJECT|PUBLIC|SORT|PRIMARY|PARTITION)[_-]KEY",
      RE2::Latin1);
  return RE2::FullMatch(name, secret) && !RE2::FullMatch(name, only_about_one);
}

std::string with_stars(std::string text, const std::vector<bool>& is_secret) {
  if (is_secret.empty()) return text;
  std::string shown;
  for (std::size_t at = 0; at < is_secret.size(); ++at) {
    if (!is_secret[at]) {
      shown += text[at];
    } else if (at == 0 || !is_secret[at - 1]) {
      shown += "***";
    }
  }
  return shown.append(text, is_secret.size());
}

}  // namespace

void add_secrets_in(const std::map<std::string, std::string>& environment) {
  const auto list = environment.find(list_of_secret_names);
  const auto listed = split(list == environment.end() ? "" : list->second, ' ');
  for (const auto& [name, value] : environment) {
    const bool is_one_url =
        add_passwords_of_urls(value) && value.find_first_of(" \n\"") == std::string::npos;
    std::error_code unknown;
    if ((names_a_secret(name) || std::ranges::count(listed, name) > 0) && !is_one_url &&
        !(value.starts_with('/') && std::filesystem::exists(value, unknown)))
      add_lines_of(value);
  }
}

std::string masked(std::string text) {
  std::vector<bool> is_secret;
  known_secrets().distinctive.mark(text, is_secret);
  return with_stars(std::move(text), is_secret);
}

std::string masked_output(std::string text) {
  const Secrets& secrets = known_secrets();
  std::vector<bool> is_secret;
  secrets.distinctive.mark(text, is_secret);
  secrets.ordinary.mark(text, is_secret);
  for (const std::string_view secret : secrets.lines) {
    for (std::size_t size = shortest_secret; size < std::min(secret.size(), piece_bytes); ++size) {
      if (text.starts_with(secret.substr(secret.size() - size)))
        Pieces::mark_bytes(0, size, is_secret);
      if (text.ends_with(secret.substr(0, size)))
        Pieces::mark_bytes(text.size() - size, size, is_secret);
    }
  }
  return with_stars(std::move(text), is_secret);
}

std::string OutputMask::add(std::string_view chunk) {
  const std::size_t end = chunk.find_last_of("\n\r") + 1;
  line_ += chunk.substr(0, end);
  std::string lines = end > 0 ? finish() : "";
  line_ += chunk.substr(end);
  return lines;
}

std::string OutputMask::finish() {
  return masked_output(std::exchange(line_, {}));
}

}  // namespace perfgate
