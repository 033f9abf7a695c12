#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// A small builder of ONNX graphs. It writes the protobuf bytes directly, so it needs no ONNX
// library.
namespace tabmlp::onnx {

// Element types, numbered as TensorProto.DataType is in onnx.proto.
enum class Type : std::uint8_t { float32 = 1, int64 = 7, string = 8, float64 = 11 };

using Tensor = std::string;  // A tensor is known by its name in the graph.
using Integers = std::vector<std::int64_t>;

struct Attribute {
  std::string name;
  std::variant<std::int64_t, Integers, std::vector<std::string>> value;
};

// Collects one field of each item, to make a constant from.
template <class Item, class Field>
std::vector<Field> each_field(const std::vector<Item>& items, Field Item::*field) {
  std::vector<Field> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(item.*field);
  return values;
}

// Builds an ONNX model node by node. Calling it adds a node and returns the node's output, as in
// g("Add", {a, b}).
class Graph {
 public:
  // `reserved` holds the names of inputs and outputs, which generated names must avoid.
  explicit Graph(std::set<std::string> reserved) : reserved_(std::move(reserved)) {}

  // Inputs have the shape [N], where N is the number of rows. So do outputs, unless a `width` above
  // 0 makes them [N][width].
  Tensor input(const std::string& name, Type type);
  void output(const std::string& name, const Tensor& value, Type type, std::int64_t width = 0);
  void add_metadata(std::string_view key, std::string_view value);

  // Adds a constant, which is one-dimensional if no shape is given. Integers must be 64 bits wide.
  template <class T>
  Tensor constant(const std::vector<T>& values, Integers shape = {}) {
    if (shape.empty()) shape = {std::ssize(values)};
    constexpr Type kType = std::is_integral_v<T> ? Type::int64
                           : sizeof(T) == 4      ? Type::float32
                                                 : Type::float64;
    return add_constant(kType, shape, std::as_bytes(std::span(values)), {});
  }
  Tensor constant(const std::vector<std::string>& texts) {
    return add_constant(Type::string, {std::ssize(texts)}, {}, texts);
  }
  // Adds a constant of shape [1], which broadcasts against any tensor.
  template <class T>
  Tensor scalar(T value) {
    return constant(std::vector{value});
  }

  Tensor operator()(std::string_view op, const std::vector<Tensor>& inputs,
                    const std::vector<Attribute>& attributes = {});

  Tensor cast(const Tensor& x, Type type) {
    return (*this)("Cast", {x}, {{"to", static_cast<std::int64_t>(type)}});
  }
  Tensor unsqueeze(const Tensor& x, std::int64_t axis) {
    return (*this)("Unsqueeze", {x, scalar(axis)});
  }
  // concat() and columns() work along axis 1.
  Tensor concat(const std::vector<Tensor>& parts) {
    return (*this)("Concat", parts, {{"axis", 1}});
  }
  Tensor columns(const Tensor& x, const Integers& which) {
    return (*this)("Gather", {x, constant(which)}, {{"axis", 1}});
  }
  template <class T>
  Tensor clamp(const Tensor& x, const std::vector<T>& low, const std::vector<T>& high) {
    const Tensor raised = (*this)("Max", {x, constant(low)});
    return (*this)("Min", {raised, constant(high)});
  }

  [[nodiscard]] std::string bytes() const;

 private:
  Tensor fresh_name();
  Tensor add_constant(Type type, const Integers& shape, std::span<const std::byte> values,
                      std::span<const std::string> texts);
  void add_node(std::string_view op, const std::vector<Tensor>& inputs,
                const std::vector<Attribute>& attributes, const Tensor& output);
  void declare(int field, const std::string& name, Type type, std::int64_t width);

  std::set<std::string> reserved_;
  std::size_t tensors_ = 0;
  std::string graph_;     // the serialised fields of the GraphProto
  std::string metadata_;  // the serialised metadata_props of the ModelProto
};

}  // namespace tabmlp::onnx
