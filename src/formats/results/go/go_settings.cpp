#include "formats/results/go/go_settings.hpp"

#include "formats/expression.hpp"

namespace perfgate::formats {

void GoSettings::read(std::string_view key, std::string_view value, bool in_a_benchmark) {
  constexpr std::size_t most_keys = 64;
  static const Expression valid(R"([a-z][^\sA-Z:]*)");
  static const Expression gos_own("goos|goarch|cpu");
  static const Expression no_setting(R"(pkg|warning|error|note|info|debug|log)");
  if (!valid.matches(key) || no_setting.matches(key) || printed_.contains(key)) return;
  static const Expression version(R"((go)?\d.*)");
  if (key == "go" && !version.matches(value)) return;  // The go command's own message.
  if (in_a_benchmark && !gos_own.matches(key)) {
    has_changed_ = settings_.erase(*printed_.emplace(key).first) > 0 || has_changed_;
  } else if (settings_.size() < most_keys) {
    const auto [place, is_new] = settings_.insert_or_assign(std::string(key), clean_line(value));
    if (is_new && !gos_own.matches(key)) fresh_.insert(place->first);
    has_changed_ = true;
  }
}

void GoSettings::apply_to(const Identity& identity, Collector& out) {
  if (std::exchange(has_changed_, false)) out.set_settings(settings_);
  const std::size_t keys = keys_at_first_.try_emplace(identity, settings_.size()).first->second;
  if (keys < settings_.size()) switched_.insert(fresh_.begin(), fresh_.end());
}

void GoSettings::amend(std::span<Reading> readings) const {
  if (printed_.empty() && switched_.empty()) return;
  std::map<std::shared_ptr<const Settings>, std::shared_ptr<const Settings>> amended;
  for (Reading& reading : readings) {
    auto& replacement = amended[reading.settings];
    if (!replacement) {
      Settings settings = reading.settings ? *reading.settings : Settings();
      for (const std::string& key : switched_) settings.try_emplace(key);
      for (const std::string& key : printed_) settings.erase(key);
      replacement = std::make_shared<const Settings>(std::move(settings));
    }
    reading.settings = replacement;
  }
}

}  // namespace perfgate::formats
