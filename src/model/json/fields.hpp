#pragma once

#include "model/report.hpp"
#include "util/json/codec.hpp"

// The released JSON. A type names its fields once, for writing and for reading, in an overload of
// name_fields. Private to this folder.
namespace perfgate {

// A place in a document that is being either written or read.
struct Fields {
  JsonValue* out = nullptr;
  std::optional<JsonField> in;  // Set instead of `out` to read.

  Fields operator[](std::string_view key) const {
    return in ? Fields{.in = (*in)[key]} : Fields{.out = &(*out)[std::string(key)]};
  }

  // Always written. One that is missing reads as empty, but a figure or a choice must be there.
  void field(std::string_view key, auto& value) const { (*this)[key].holds(value); }
  // Always written. One that is missing keeps its value.
  void defaulted(std::string_view key, auto& value) const {
    if (!in || (*in)[key]) field(key, value);
  }
  // Null unless `is_known`.
  void or_null(std::string_view key, auto& value, bool is_known) const {
    const Fields place = (*this)[key];
    if (place.in ? static_cast<bool>(*place.in) : is_known) place.holds(value);
  }
  void or_null(std::string_view key, std::string& text) const { or_null(key, text, !text.empty()); }
  // Left out while it is empty or false.
  void if_set(std::string_view key, auto& value) const {
    if constexpr (requires { value.empty(); }) {
      if (in || !value.empty()) field(key, value);
    } else {
      if (in || value) field(key, value);
    }
  }
  // Written, and never read.
  void derived(const std::string& key, const auto& value) const {
    if (!in) (*out)[key] = save_json(value);
  }

  template <class T>
  void holds(T& value) const {
    if constexpr (is_a<T, std::optional>) {
      if (in && *in) value.emplace();
      if (value) holds(*value);
    } else if constexpr (std::is_class_v<T> && !std::is_same_v<T, std::string>) {
      name_fields(*this, value);
    } else if (in) {
      value = load_json<T>(*in);
    } else {
      *out = save_json(value);
    }
  }
};

template <class T>
void name_fields(const Fields& json, std::vector<T>& list) {
  if (json.in) {
    for (const JsonField& item : json.in->items()) Fields{.in = item}.holds(list.emplace_back());
  } else {
    *json.out = JsonValue::List();
    for (T& item : list) Fields{.out = &json.out->append({})}.holds(item);
  }
}

template <class T>
void name_fields(const Fields& json, Sides<T>& both) {
  for (const Side side : both_sides) json.field(name_of(side), both[side]);
}

void name_fields(const Fields& json, Explanation& explanation);
// All but its name.
void name_hardware(const Fields& json, Machine& machine);

}  // namespace perfgate
