#include "export/onnx_members.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace tabmlp::onnx {
namespace {

Tensor activate(Graph& g, Activation activation, const Tensor& z) {
  switch (activation) {
    case Activation::relu: return g("Relu", {z});
    case Activation::leaky_relu: return g("LeakyRelu", {z});
    case Activation::sigmoid: return g("Sigmoid", {z});
    case Activation::tanh: return g("Tanh", {z});
    case Activation::celu:
    case Activation::elu: return g("Elu", {z});
    case Activation::selu: return g("Selu", {z});
    case Activation::softplus: return g("Softplus", {z});
    case Activation::silu: return g("Mul", {z, g("Sigmoid", {z})});
    case Activation::gelu: {
      const Tensor erf = g("Erf", {g("Div", {z, g.scalar(std::numbers::sqrt2_v<float>)})});
      return g("Mul", {g("Mul", {z, g("Add", {erf, g.scalar(1.F)})}), g.scalar(0.5F)});
    }
    case Activation::mish: {
      // With s = sigmoid(-z)^2, tanh(softplus(z)) equals (1 - s) / (1 + s), which runs much faster.
      const Tensor root = g("Sigmoid", {g("Neg", {z})});
      const Tensor s = g("Mul", {root, root});
      const Tensor one = g.scalar(1.F);
      return g("Mul", {z, g("Div", {g("Sub", {one, s}), g("Add", {one, s})})});
    }
    case Activation::identity: break;
  }
  return z;
}

// The first `count` of these columns of a tensor, or all of it if there are none.
Tensor chosen(Graph& g, const Tensor& all, std::span<const int> columns, std::size_t count) {
  return columns.empty()
             ? all
             : g.columns(all, Integers(columns.begin(),
                                       columns.begin() + static_cast<std::ptrdiff_t>(count)));
}

// Interpolates a table [knot][width] at the positions of some numbers, and returns
// [N][number][width]. `first_knots` has each number's first row, and then one more entry.
Tensor interpolate(Graph& g, const EncodedInputs& inputs, const Tensor& table,
                   std::span<const int> columns, const std::vector<int>& first_knots) {
  const std::size_t count = first_knots.size() - 1;
  const Tensor knot = g("Add", {chosen(g, inputs.knots, columns, count),
                                g.constant(Integers(first_knots.begin(), first_knots.end() - 1))});
  const Tensor low = g("Gather", {table, knot});
  const Tensor high = g("Gather", {table, g("Add", {knot, g.scalar<std::int64_t>(1)})});
  return g(
      "Add",
      {low, g("Mul", {g("Sub", {high, low}), chosen(g, inputs.knot_fraction, columns, count)})});
}

// Writes the forward pass of one network. mlp/network.h describes its parts and their layout.
class MlpWriter {
 public:
  MlpWriter(Graph& graph, const EncodedInputs& inputs, const TrainedMlp& mlp)
      : g_(graph), inputs_(inputs), net_(mlp.network()), mlp_(mlp) {}

  Tensor outputs(const std::vector<Tensor>& target_encoded) {
    Tensor x = input_row(target_encoded);
    for (int layer = 0; layer < net_.layers(); ++layer) {
      const Tensor bias = block(Part::bias, layer);
      Tensor z = x.empty() ? bias : g_("Gemm", {x, block(Part::weight, layer), bias});
      if (layer == 0 && net_.sparse > 0) {
        // A one-hot input selects one row of weights. An unseen level selects an extra row of
        // zeros.
        const Tensor rows = g_("Gather", {block(Part::sparse, 0, 1), inputs_.one_hots});
        z = g_("Add", {z, g_("ReduceSum", {rows, g_.scalar<std::int64_t>(1)}, {{"keepdims", 0}})});
      }
      x = layer + 1 < net_.layers() ? activate(g_, net_.activation, z) : z;
      if (mlp_.layout()(Part::mix, layer).rows > 0) {
        x = g_("Add", {z, g_("Mul", {g_("Sub", {x, z}), block(Part::mix, layer)})});
      }
    }
    return x;
  }

 private:
  // Copies a padded matrix into a constant [rows + zero_rows][columns], whose last rows are zeros.
  Tensor matrix(const float* source, std::size_t stride, int rows, int columns, int zero_rows = 0) {
    Matrix<float> values(rows + zero_rows, columns);
    for (int row = 0; row < rows; ++row) std::copy_n(source + row * stride, columns, values[row]);
    return g_.constant(values.values, {rows + zero_rows, columns});
  }

  Tensor block(Part part, int layer = 0, int zero_rows = 0) {
    const Block& shape = mlp_.layout()(part, layer);
    return matrix(mlp_.parameters().data() + shape.offset, shape.stride, shape.rows, shape.columns,
                  zero_rows);
  }

  // Returns [N][numeric * numeric_width]. Each embedding is a linear term in x plus a value
  // interpolated between two knots.
  Tensor numeric_embeddings() {
    const std::vector<int>& first = mlp_.layout().first_knots;
    const Tensor table =
        matrix(mlp_.knot_values().data(), kEmbedding, first.back(), net_.numeric_width);
    const Tensor piecewise = interpolate(g_, inputs_, table, net_.dense_columns, first);
    const Tensor xs = chosen(g_, inputs_.xs, net_.dense_columns, net_.knots.size());
    const Block& linear = mlp_.layout()(Part::numeric_linear);
    const Tensor coefficients =
        matrix(&mlp_.parameters()[linear.offset + kEmbedding], linear.stride,
               net_.numeric_embeddings(), net_.numeric_width);
    return g_("Flatten", {g_("Add", {piecewise, g_("Mul", {xs, coefficients})})});
  }

  // Returns the first layer's input [N][input], or an empty name if all inputs are sparse.
  Tensor input_row(const std::vector<Tensor>& target_encoded) {
    std::vector<Tensor> parts;
    const Tensor table = net_.categorical_embeddings.empty() ? "" : block(Part::categorical);
    for (const CategoricalEmbedding& embedding : net_.categorical_embeddings) {
      const Tensor rows =
          g_.constant(Integers(embedding.table_rows.begin(), embedding.table_rows.end()));
      parts.push_back(
          g_("Gather", {table, g_("Gather", {rows, inputs_.levels[embedding.column]})}));
    }
    if (net_.numeric_embeddings() > 0) parts.push_back(numeric_embeddings());
    if (net_.dense > 0) parts.push_back(chosen(g_, inputs_.dense, net_.dense_columns, net_.dense));
    parts.insert(parts.end(), target_encoded.begin(), target_encoded.end());
    if (parts.empty()) return "";
    const Tensor row = parts.size() == 1 ? parts[0] : g_.concat(parts);
    return net_.input_scale ? g_("Mul", {row, block(Part::scale)}) : row;
  }

  Graph& g_;
  const EncodedInputs& inputs_;
  const Network& net_;
  const TrainedMlp& mlp_;
};

// Each kind of member has an overload of this, which returns its outputs [N][output].
Tensor outputs_of(Graph& g, const EncodedInputs& inputs, const std::vector<Tensor>& target_encoded,
                  const TrainedMlp& mlp) {
  return MlpWriter(g, inputs, mlp).outputs(target_encoded);
}

Tensor outputs_of(Graph& g, const EncodedInputs& inputs,
                  const std::vector<Tensor>& /*target_encoded*/, const Ridge& ridge) {
  std::vector<Tensor> parts;
  if (ridge.numbers() > 0) {
    std::vector<float> values = ridge.knot_values;
    values.push_back(0);  // The last knot also reads the one after it, with a weight of zero.
    const Tensor table = g.constant(values, {std::ssize(values), 1});
    parts.push_back(
        g("Flatten", {interpolate(g, inputs, table, ridge.columns, ridge.first_knots)}));
  }
  if (const auto others = std::span(ridge.columns).subspan(ridge.numbers()); !others.empty())
    parts.push_back(chosen(g, inputs.dense, others, others.size()));
  const Integers shape = {std::ssize(ridge.intercepts), std::ssize(ridge.columns)};
  return g("Gemm",
           {g.concat(parts), g.constant(ridge.coefficients, shape), g.constant(ridge.intercepts)},
           {{"transB", 1}});
}

// Looks up the target encoding [N][width] of a category or a pair of categories. The table's key is
// (first level << 32) + second level.
Tensor target_encoding(Graph& g, const EncodedInputs& inputs, const LevelTable& table, int width) {
  const Tensor shifted = g("Mul", {inputs.levels[table.first], g.scalar(std::int64_t{1} << 32)});
  // LabelEncoder needs at least one key, and the table may have none. So the key -1, which no row
  // has, is added and mapped to the table's last row, which is for unseen levels.
  Integers keys(table.keys.begin(), table.keys.end());
  keys.push_back(-1);
  Integers slots(keys.size());
  std::iota(slots.begin(), slots.end(), 0);
  const Tensor slot =
      g("LabelEncoder", {g("Add", {shifted, inputs.levels[table.second]})},
        {{"keys_int64s", keys}, {"values_int64s", slots}, {"default_int64", slots.back()}});
  return g("Gather", {g.constant(table.values, {std::ssize(slots), width}), slot});
}

}  // namespace

Tensor member_outputs(Graph& g, const EncodedInputs& inputs, const Member& member) {
  std::vector<Tensor> target_encoded;
  for (const LevelTable& table : member.target_encoder.tables)
    target_encoded.push_back(target_encoding(g, inputs, table, member.target_encoder.per_table));
  return std::visit([&](const auto& kind) { return outputs_of(g, inputs, target_encoded, kind); },
                    member.predictor);
}

Tensor network_outputs(Graph& g, const EncodedInputs& inputs, const std::vector<Tensor>& own_inputs,
                       const TrainedMlp& mlp) {
  return outputs_of(g, inputs, own_inputs, mlp);
}

}  // namespace tabmlp::onnx
