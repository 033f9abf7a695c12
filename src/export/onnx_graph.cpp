#include "export/onnx_graph.h"

#include <protozero/pbf_writer.hpp>

#include "base/fail.h"

namespace tabmlp::onnx {
namespace {

using protozero::pbf_writer;

// Field numbers from onnx.proto. The lines are for ModelProto, GraphProto, NodeProto,
// AttributeProto and TensorProto.
enum : std::uint8_t { kIrVersion = 1, kProducer = 2, kGraph = 7, kOpset = 8, kMetadata = 14 };
enum : std::uint8_t { kNode = 1, kGraphName = 2, kInitializer = 5, kInput = 11, kOutput = 12 };
enum : std::uint8_t { kNodeInput = 1, kNodeOutput = 2, kOp = 4, kAttribute = 5, kDomain = 7 };
enum : std::uint8_t { kAttributeName = 1, kInt = 3, kInts = 8, kStrings = 9, kAttributeType = 20 };
enum : std::uint8_t { kDims = 1, kDataType = 2, kStringData = 6, kTensorName = 8, kRawData = 9 };

// The types 2, 7 and 8 are AttributeProto's INT, INTS and STRINGS.
void write_attribute(pbf_writer attribute, const Attribute& source) {
  attribute.add_string(kAttributeName, source.name);
  if (const auto* value = std::get_if<std::int64_t>(&source.value)) {
    attribute.add_int64(kInt, *value);
    attribute.add_enum(kAttributeType, 2);
  } else if (const auto* values = std::get_if<Integers>(&source.value)) {
    for (const std::int64_t item : *values) attribute.add_int64(kInts, item);
    attribute.add_enum(kAttributeType, 7);
  } else {
    for (const std::string& item : std::get<2>(source.value)) attribute.add_string(kStrings, item);
    attribute.add_enum(kAttributeType, 8);
  }
}

}  // namespace

Tensor Graph::fresh_name() {
  Tensor name = fmt::format("t{}", tensors_++);
  return reserved_.contains(name) ? fresh_name() : name;
}

// Writes the ValueInfoProto of an input or an output: its name, element type and shape.
void Graph::declare(int field, const std::string& name, Type type, std::int64_t width) {
  pbf_writer graph(graph_);
  pbf_writer info(graph, field);
  info.add_string(1, name);
  pbf_writer any_type(info, 2);
  pbf_writer tensor_type(any_type, 1);
  tensor_type.add_int32(1, static_cast<int>(type));
  pbf_writer shape(tensor_type, 2);
  pbf_writer(shape, 1).add_string(2, "N");
  if (width > 0) pbf_writer(shape, 1).add_int64(1, width);
}

Tensor Graph::input(const std::string& name, Type type) {
  declare(kInput, name, type, 0);
  return name;
}

void Graph::output(const std::string& name, const Tensor& value, Type type, std::int64_t width) {
  add_node("Identity", {value}, {}, name);
  declare(kOutput, name, type, width);
}

void Graph::add_metadata(std::string_view key, std::string_view value) {
  pbf_writer model(metadata_);
  pbf_writer entry(model, kMetadata);
  entry.add_string(1, key.data(), key.size());
  entry.add_string(2, value.data(), value.size());
}

Tensor Graph::add_constant(Type type, const Integers& shape, std::span<const std::byte> values,
                           std::span<const std::string> texts) {
  if (graph_.size() + values.size() > 2'000'000'000) fail("the model is past ONNX's limit of 2 GB");
  Tensor name = fresh_name();
  pbf_writer graph(graph_);
  pbf_writer tensor(graph, kInitializer);
  for (const std::int64_t size : shape) tensor.add_int64(kDims, size);
  tensor.add_int32(kDataType, static_cast<int>(type));
  tensor.add_string(kTensorName, name);
  for (const std::string& text : texts) tensor.add_string(kStringData, text);
  if (!values.empty())
    tensor.add_bytes(kRawData, reinterpret_cast<const char*>(values.data()), values.size());
  return name;
}

void Graph::add_node(std::string_view op, const std::vector<Tensor>& inputs,
                     const std::vector<Attribute>& attributes, const Tensor& output) {
  pbf_writer graph(graph_);
  pbf_writer node(graph, kNode);
  for (const Tensor& input : inputs) node.add_string(kNodeInput, input);
  node.add_string(kNodeOutput, output);
  node.add_string(kOp, op.data(), op.size());
  if (op == "LabelEncoder") node.add_string(kDomain, "ai.onnx.ml");
  for (const Attribute& attribute : attributes) write_attribute({node, kAttribute}, attribute);
}

Tensor Graph::operator()(std::string_view op, const std::vector<Tensor>& inputs,
                         const std::vector<Attribute>& attributes) {
  Tensor output = fresh_name();
  add_node(op, inputs, attributes, output);
  return output;
}

std::string Graph::bytes() const {
  std::string name;
  pbf_writer(name).add_string(kGraphName, "tabmlp");
  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(kIrVersion, 8);
  model.add_string(kProducer, "tabmlp");
  model.add_bytes_vectored(kGraph, name, graph_);
  for (const auto& [domain, version] : {std::pair{"", 17}, {"ai.onnx.ml", 2}}) {
    pbf_writer opset(model, kOpset);
    opset.add_string(1, domain);
    opset.add_int64(2, version);
  }
  // Protobuf fields may come in any order, so the metadata can simply be appended.
  return bytes + metadata_;
}

}  // namespace tabmlp::onnx
