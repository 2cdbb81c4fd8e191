#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/side.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

// Carries values between the gate and its jobs. Both ends are one and the same program, so the
// bytes need no version. Private to this folder.
namespace perfgate::slurm {

// Moves values into its bytes, or out of them. A struct takes part through an overload of
// `carry(Parcel&, T&)`, which names its fields once for both ways.
class Parcel {
 public:
  Parcel() = default;
  explicit Parcel(std::string packed) : bytes_(std::move(packed)), unpacking_(true) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool is_unpacking() const { return unpacking_; }

  template <class... T>
  void operator()(T&... values) {
    (move(values), ...);
  }

 private:
  void require(std::size_t size) const {
    if (unpacking_ && size > bytes_.size() - position_)
      throw Error("a job's file is cut short", "run again without --resume");
  }

  void copy(void* place, std::size_t size) {
    require(size);
    if (unpacking_) {
      std::memcpy(place, bytes_.data() + position_, size);
      position_ += size;
    } else {
      bytes_.append(static_cast<const char*>(place), size);
    }
  }

  template <class T>
  void move(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      copy(&value, sizeof value);
    } else {
      carry(*this, value);
    }
  }

  template <class Sequence>
  void move_items(Sequence& items) {
    std::size_t count = items.size();
    move(count);
    require(count);
    items.resize(count);
    for (auto& item : items) move(item);
  }

  void move(std::string& text) { move_items(text); }

  template <class T>
  void move(std::vector<T>& items) {
    move_items(items);
  }

  void move(fs::path& path) {
    std::string text = path;
    move(text);
    path = text;
  }

  template <class T>
  void move(std::optional<T>& value) {
    bool present = value.has_value();
    move(present);
    if (present) move(value ? *value : value.emplace());
  }

  template <class A, class B>
  void move(std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <class T>
  void move(Sides<T>& sides) {
    (*this)(sides.base, sides.head);
  }

  template <class Key, class T>
  void move(std::map<Key, T>& map) {
    std::vector<std::pair<Key, T>> items(map.begin(), map.end());
    move(items);
    map = {items.begin(), items.end()};
  }

  std::string bytes_;
  std::size_t position_ = 0;
  bool unpacking_ = false;
};

}  // namespace perfgate::slurm
