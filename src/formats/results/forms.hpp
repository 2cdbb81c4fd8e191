#pragma once

#include <span>

#include "formats/collector.hpp"

// The table of readers. A format may have several forms.
namespace perfgate::formats {

struct JsonForm {
  std::string_view format;
  bool (*is)(const JsonField&);
  void (*read)(const JsonField&, Collector&);
};

struct TextForm {
  std::string_view format;
  bool (*is)(std::string_view);
  void (*read)(Collector&);
};

// In both, the most distinctive come first.
std::span<const JsonForm> json_forms();
std::span<const TextForm> text_forms();

// So like a log line that it is read only where it is named, or there is nothing else.
const TextForm& plainest_form();

}  // namespace perfgate::formats
