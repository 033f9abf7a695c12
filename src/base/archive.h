#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/named.h"

namespace tabmlp {

// Saves values to a safetensors file and loads them back. A type lists its fields once, in a free
// function that serves both ways:
//
//   void fields(Archive& archive, Level& level) { archive("name", level.name); ... }
//
// Vectors of numbers and of strings become tensors named by their path, as "members.0.knots";
// everything else goes into one JSON document in the metadata.
class Archive {
 public:
  using Visit = std::function<void(Archive&)>;

  // Rewrites the JSON document of a file of an earlier version as the present version has it.
  using Migrate = void (*)(int version, nlohmann::json& document);

  // `kind` says what the file is, as "model".
  static std::string save(std::string_view kind, int version, const Visit& visit);
  // Refuses a file that is damaged, of another kind or newer than `version`.
  static void load(std::string_view bytes, std::string_view kind, int version, const Visit& visit,
                   Migrate migrate = nullptr);

  // The kind of a file, or an empty string if it is not an archive.
  static std::string kind_of(std::string_view bytes);

  [[nodiscard]] bool loading() const;

  // While loading, refuses the file unless `condition` holds of what was read.
  void require(bool condition, std::string_view what) const;

  template <class T>
  void operator()(std::string_view name, T& value) {
    if constexpr (std::is_enum_v<T>) {
      std::string text = name_of(value);
      scalar(name, text);
      if (loading()) value = from_name<T>(text);
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
      scalar(name, value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      std::conditional_t<std::is_integral_v<T>, std::int64_t, double> wide = value;
      scalar(name, wide);
      if (loading()) value = static_cast<T>(wide);
    } else {
      enter(name);
      fields(*this, value);
      leave();
    }
  }

  template <class T>
  void operator()(std::string_view name, std::optional<T>& value) {
    if (loading() && has(name)) value.emplace();
    if (value) (*this)(name, *value);
  }

  template <class T, class Allocator>
  void operator()(std::string_view name, std::vector<T, Allocator>& items) {
    if constexpr (std::is_arithmetic_v<T>) {
      tensor(name, items, {items.size()});
    } else if constexpr (std::is_same_v<T, std::string>) {
      strings(name, items);
    } else {
      items.resize(enter_list(name, items.size()));
      for (std::size_t i = 0; i < items.size(); ++i) (*this)(std::to_string(i), items[i]);
      leave();
    }
  }

  // The shape is for other readers of the file; loading gives as many values as it holds.
  template <class T, class Allocator>
  void tensor(std::string_view name, std::vector<T, Allocator>& values,
              const std::vector<std::size_t>& shape) {
    const char kind = std::is_floating_point_v<T> ? 'F' : std::is_signed_v<T> ? 'I' : 'U';
    const std::string type = kind + std::to_string(8 * sizeof(T));
    if (!loading())
      return put_tensor(name, type, sizeof(T), shape, std::as_bytes(std::span(values)));
    const std::span<const std::byte> bytes = get_tensor(name, type, sizeof(T));
    values.resize(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
  }

 private:
  struct State;
  explicit Archive(State& state) : state_(state) {}

  [[nodiscard]] bool has(std::string_view name) const;
  void enter(std::string_view name);
  std::size_t enter_list(std::string_view name, std::size_t size);
  void leave();
  void scalar(std::string_view name, bool& value);
  void scalar(std::string_view name, std::int64_t& value);
  void scalar(std::string_view name, double& value);
  void scalar(std::string_view name, std::string& value);
  void strings(std::string_view name, std::vector<std::string>& items);
  void put_tensor(std::string_view name, const std::string& type, std::size_t item_size,
                  const std::vector<std::size_t>& shape, std::span<const std::byte> bytes);
  std::span<const std::byte> get_tensor(std::string_view name, const std::string& type,
                                        std::size_t item_size);

  State& state_;
};

}  // namespace tabmlp
