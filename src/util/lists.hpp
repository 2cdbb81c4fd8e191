#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <type_traits>
#include <vector>

// What C++20 lacks for whole containers.
namespace perfgate {

template <class Items>
concept NoText = !std::is_convertible_v<Items, std::string_view>;

// text.hpp has the one for texts.
template <NoText Items, class Item>
bool contains(const Items& items, const Item& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

template <class Item, class Items>
void append(std::vector<Item>& list, const Items& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// What `make` gives for each item. It may be a pointer to a member.
template <class Items, class Make>
auto transformed(Items&& items, Make make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *items.begin()))>> made;
  made.reserve(items.size());
  for (auto&& item : items) made.push_back(std::invoke(make, item));
  return made;
}

// In the order of their keys.
template <class Map>
auto values_in_order(Map map) {
  return transformed(map, [](auto& entry) { return std::move(entry.second); });
}

template <class Map>
typename Map::mapped_type value_at(const Map& map, const typename Map::key_type& key,
                                   const typename Map::mapped_type& otherwise = {}) {
  const auto found = map.find(key);
  return found == map.end() ? otherwise : found->second;
}

}  // namespace perfgate
