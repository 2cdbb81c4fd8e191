#pragma once

#include <filesystem>
#include <set>
#include <type_traits>

#include "util/json/read.hpp"
#include "util/json/write.hpp"

// Saves and loads plain values exactly.
namespace perfgate {

// Gives each field of a struct its key, in order, for both ways. It fails to compile once the
// struct has a field that is not named. Use it in the namespace perfgate.
#define PERFGATE_JSON_KEYS(Type, ...)                                        \
  template <class Struct, class Visit>                                       \
  requires std::is_same_v<std::remove_const_t<Struct>, Type>                 \
  void each_field(Struct& whole, Visit visit) {                              \
    static const auto keys = split(replace_all(#__VA_ARGS__, " ", ""), ','); \
    auto& [__VA_ARGS__] = whole;                                             \
    [&, key = keys.begin()](auto&... fields) mutable {                       \
      (visit(*key++, fields), ...);                                          \
    }(__VA_ARGS__);                                                          \
  }

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool is_a<Template<Parts...>, Template> = true;

template <class T>
JsonValue save_json(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return value.string();
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (is_a<T, std::optional>) {
    return value ? save_json(*value) : JsonValue();
  } else if constexpr (is_a<T, std::pair>) {
    return JsonValue::List{save_json(value.first), save_json(value.second)};
  } else if constexpr (is_a<T, std::vector> || is_a<T, std::map> || is_a<T, std::set>) {
    JsonValue items = JsonValue::List();
    for (const auto& item : value) items.append(save_json(item));
    return items;
  } else {
    JsonValue members;
    each_field(value,
               [&](const std::string& key, const auto& field) { members[key] = save_json(field); });
    return members;
  }
}

// Throws Error, with the line, at a value of the wrong type.
template <class T>
T load_json(const JsonField& json) {
  if constexpr (std::is_same_v<T, bool>) {
    return json.flag();
  } else if constexpr (std::is_floating_point_v<T>) {
    return json.number();
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(json.count());
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>) {
    return json.text();
  } else if constexpr (std::is_enum_v<T>) {
    return json.choice<T>();
  } else if constexpr (is_a<T, std::optional>) {
    return json ? T(load_json<typename T::value_type>(json)) : T();
  } else if constexpr (is_a<T, std::pair>) {
    const std::vector<JsonField> both = json.items();
    json.require(both.size() == 2, "a list of two");
    return {load_json<std::remove_const_t<typename T::first_type>>(both[0]),
            load_json<typename T::second_type>(both[1])};
  } else if constexpr (is_a<T, std::vector> || is_a<T, std::map> || is_a<T, std::set>) {
    T all;
    for (const JsonField& item : json.items())
      all.insert(all.end(), load_json<typename T::value_type>(item));
    return all;
  } else {
    T value{};
    each_field(value, [&]<class Field>(const std::string& key, Field& field) {
      field = load_json<Field>(json[key]);
    });
    return value;
  }
}

}  // namespace perfgate
