#include "mlp/cpu/stepper.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/random.h"
#include "mlp/cpu/denormals.h"

namespace tabmlp::cpu {
namespace {

// Whole register tiles and whole vectors, and small enough that the gradient stays in cache.
constexpr int kTileRows = 48;
constexpr int kTileCurves = 16;

int widest_layer(const Network& network) {
  return std::accumulate(network.hidden.begin(), network.hidden.end(),
                         std::max(network.outputs, network.bag_width),
                         [](int a, int b) { return std::max(a, b); });
}

}  // namespace

Stepper::Stepper(const Kernels& kernels, Learner& learner, int threads, bool keep_gradient)
    : kernels_(kernels),
      learner_(learner),
      team_(threads),
      pass_(kernels, learner.network, learner.state.weights.data(), true),
      batch_(learner.network, learner.batch_rows(), true),
      gradient_(keep_gradient || learner.regimen.clip_norm > 0 ? pass_.layout().size : 0),
      sparse_postings_(learner.network.sparse, learner.regimen.lazy && gradient_.empty()),
      table_postings_(learner.network.table_rows, learner.regimen.lazy && gradient_.empty()),
      unit_keys_(stride_for(widest_layer(learner.network))),
      losses_(learner.batch_rows()) {
  Random random(learner.seed);
  for (std::uint32_t& key : unit_keys_) key = static_cast<std::uint32_t>(random.bits()) | 1;

  int most_knots = 0;
  for (const int knots : learner.network.knots) most_knots = std::max(most_knots, knots);
  const std::size_t for_curves = std::size_t{kTileCurves} * (most_knots + 4) * kEmbedding;
  const std::size_t for_losses = 2 * kLossRows * learner.network.outputs;
  scratch_.assign(threads,
                  Buffer(std::max({kTileRows * unit_keys_.size(), for_curves, for_losses})));
  plan_tiles();
}

// From the first layer up, whose deltas are the latest and so the likeliest to be in cache.
void Stepper::plan_tiles() {
  const Network& network = learner_.network;
  for (const Part part : {Part::sparse, Part::table}) {
    const int shares = pass_.layout()(part).rows == 0 ? 0 : team_.size() * 2 - 1;
    for (int share = 0; share < shares; ++share) tiles_.push_back({part, 0, share, shares});
  }
  for (int first = 0; first < network.curves(); first += kTileCurves) {
    tiles_.push_back({Part::lines, 0, first, std::min(kTileCurves, network.curves() - first)});
  }
  for (int layer = 0; layer < network.layers(); ++layer) {
    const int inputs = network.inputs_of(layer);
    tiles_.push_back({Part::bias, layer, 0, 1});
    for (int first = 0; first < inputs; first += kTileRows) {
      tiles_.push_back({Part::weight, layer, first, std::min(kTileRows, inputs - first)});
    }
  }
}

void Stepper::step() {
  const FlushDenormals flush;
  const double loss = compute_gradient();
  if (!gradient_.empty()) clip_and_apply();
  if (learner_.regimen.keep_outputs) record_outputs();
  LearnerState& state = learner_.state;
  state.loss_sum += loss * static_cast<double>(rows_.size());
  state.loss_rows += static_cast<std::int64_t>(rows_.size());
  ++state.step;
}

double Stepper::compute_gradient() {
  plan_ = learner_.plan(learner_.state.step);
  if (plan_.pass != ordered_pass_) learner_.order_pass(plan_.pass, order_);
  ordered_pass_ = plan_.pass;
  rows_ = RowSpan(order_).subspan(plan_.first, plan_.rows);

  // The calling thread flushes denormals already; helpers do so for each task.
  const auto share = [&](std::size_t count, const auto& task) {
    team_.run(count, [&](std::size_t index, int thread) {
      if (thread == 0) return task(index, scratch_[0].data());
      const FlushDenormals flush;
      task(index, scratch_[thread].data());
    });
  };
  const std::size_t count = rows_.size();
  const std::size_t blocks = round_up<std::size_t>(ceil_div(count, kBlockRows), team_.size());
  const std::size_t block_rows = round_up<std::size_t>(ceil_div(count, blocks), 2);
  share(ceil_div(count, block_rows), [&](std::size_t block, float* scratch) {
    pass_rows(block * block_rows, std::min(block_rows, count - block * block_rows), scratch);
  });
  collect_postings();
  share(tiles_.size(), [&](std::size_t index, float* scratch) {
    const Tile& tile = tiles_[index];
    switch (tile.part) {
      case Part::weight: return weight_gradient(tile, scratch);
      case Part::bias: return unit_gradient(tile, scratch);
      case Part::lines: return curve_gradient(tile, scratch);
      default: return embedding_gradient(tile, scratch);
    }
  });
  return std::reduce(losses_.data(), losses_.data() + count, 0.0) / static_cast<double>(count);
}

void Stepper::pass_rows(std::size_t first, std::size_t count, float* scratch) {
  const RowSpan rows = rows_.subspan(first, count);
  const Noise noise{{plan_.dropout, plan_.noise_seed, unit_keys_.data()},
                    static_cast<float>(learner_.regimen.lookup_dropout),
                    learner_.regimen.rough};
  pass_.forward(learner_.features, rows, first, batch_, &noise);
  kernels_.losses({.objective = learner_.regimen.objective,
                   .outputs = batch_.layers.back().output.view(first),
                   .width = learner_.network.outputs,
                   .rows = rows,
                   .targets = learner_.targets,
                   .losses = &losses_[first],
                   .gradients = batch_.layers.back().delta.view(first),
                   .gradient_scale = 1.F / static_cast<float>(rows_.size()),
                   .scratch = scratch});
  pass_.backward(first, static_cast<int>(count), batch_, noise.rough);
}

void Stepper::collect_postings() {
  const auto count = static_cast<std::uint32_t>(rows_.size());
  // A full batch has the same rows, in the same order, at every step.
  const bool known = count == learner_.rows.size() && !sparse_postings_.readers().entries.empty();
  if (learner_.network.sparse > 0 && !known) {
    sparse_postings_.collect([&](const auto& emit) {
      for (std::uint32_t r = 0; r < count; ++r) {
        for (const SparseEntry& entry : learner_.features.shared->sparse[rows_[r]]) {
          emit(entry.index, {r, entry.value});
        }
      }
    });
  }
  if (learner_.network.table_rows > 0) {
    // A look-up's place in the input's deltas, counted in embeddings.
    const auto per_row = static_cast<std::uint32_t>(batch_.input_delta.view().stride / kEmbedding);
    table_postings_.collect([&](const auto& emit) {
      for (std::uint32_t r = 0; r < count; ++r) {
        for (std::uint32_t lookup = 0; lookup < batch_.looked_up.width; ++lookup) {
          const std::int32_t row = batch_.looked_up[r][lookup];
          if (row >= 0) emit(row, {r * per_row + lookup, 1});
        }
      }
    });
  }
}

void Stepper::record_outputs() {
  LearnerState& state = learner_.state;
  if (state.seen_rows.size() + rows_.size() > learner_.rows.size()) {
    state.seen_rows.clear();
    state.seen_outputs.clear();
  }
  state.seen_rows.insert(state.seen_rows.end(), rows_.begin(), rows_.end());
  const std::size_t width = learner_.network.outputs;
  state.seen_outputs.resize(state.seen_rows.size() * width);
  float* seen = &state.seen_outputs[(state.seen_rows.size() - rows_.size()) * width];
  const ConstView outputs = batch_.layers.back().output.view();
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t r = 0; r < rows_.size(); ++r) seen[r * width + j] = outputs[r][j];
  }
}

void Stepper::weight_gradient(const Tile& tile, float* scratch) {
  const Block& block = pass_.layout()(Part::weight, tile.layer);
  Sheet& inputs = tile.layer == 0 ? batch_.input : batch_.layers[tile.layer - 1].output;
  const View gradient{scratch, block.stride};
  const auto multiply = learner_.regimen.rough ? kernels_.multiply_roughly : kernels_.multiply;
  multiply({.a = inputs.view(0, tile.first),
            .b = batch_.layers[tile.layer].delta.view(),
            .c = gradient,
            .rows = tile.count,
            .columns = block.columns,
            .depth = static_cast<int>(rows_.size()),
            .a_transposed = true});
  if (tile.layer == 0 && learner_.network.input_scale) {
    std::array<float, kTileRows> scale_gradient{};
    kernels_.scale_backward(pass_.block(Part::weight).from(tile.first), tile.count, block.columns,
                            pass_.block(Part::scale).data + tile.first, gradient,
                            scale_gradient.data());
    deliver(Part::scale, 0, tile.first, {scale_gradient.data(), 0}, 1, tile.count);
  }
  deliver(Part::weight, tile.layer, tile.first * block.stride, gradient, tile.count, block.columns);
  if (gradient_.empty()) pass_.refresh_weights(tile.layer, tile.first, tile.count);
}

void Stepper::unit_gradient(const Tile& tile, float* scratch) {
  Activations::Layer& layer = batch_.layers[tile.layer];
  const int units = learner_.network.outputs_of(tile.layer);
  for (const Part part : {Part::bias, Part::mix}) {
    const View deltas = (part == Part::bias ? layer.delta : layer.mix_delta).view();
    if (deltas.data == nullptr) continue;
    kernels_.sum_rows(deltas, static_cast<int>(rows_.size()), units, scratch);
    deliver(part, tile.layer, 0, {scratch, 0}, 1, units);
  }
}

void Stepper::curve_gradient(const Tile& tile, float* scratch) {
  const Network& network = learner_.network;
  const Curves curves = pass_.curves(tile.first, tile.count);
  const int line_floats = tile.count * 2 * kEmbedding;
  const int knots = curves.first_knots[tile.count] - curves.first_knots[0];
  float* increments = scratch + line_floats;
  kernels_.curves_backward(
      curves, *learner_.features.shared, rows_,
      batch_.input_delta.view(0, network.curves_at() + tile.first * network.curve_width), scratch,
      increments);
  // Neither block has padding, so each range is one long row.
  deliver(Part::lines, 0, std::size_t{2} * kEmbedding * tile.first, {scratch, 0}, 1, line_floats);
  deliver(Part::increments, 0, std::size_t{kEmbedding} * curves.first_knots[0], {increments, 0}, 1,
          knots * kEmbedding);
  if (gradient_.empty()) pass_.refresh_curves(tile.first, tile.count);
}

void Stepper::embedding_gradient(const Tile& tile, float* scratch) {
  const Network& network = learner_.network;
  const Block& block = pass_.layout()(tile.part);
  const Postings& postings = tile.part == Part::table ? table_postings_ : sparse_postings_;
  const ConstView deltas =
      tile.part == Part::table
          ? View{batch_.input_delta.view(0, network.bag_width).data, kEmbedding}
      : network.bag_width > 0 ? batch_.input_delta.view()
                              : batch_.layers[0].delta.view();
  const View gradient{scratch, block.stride};
  const std::size_t total = postings.rows().size();
  const std::size_t end = total * (tile.first + 1) / tile.count;
  for (std::size_t first = total * tile.first / tile.count; first < end; first += kTileRows) {
    const int count = static_cast<int>(std::min<std::size_t>(kTileRows, end - first));
    for (int r = 0; r < count; ++r) {
      kernels_.gather(postings.readers()[first + r], deltas, block.columns, nullptr, gradient[r]);
    }
    deliver(tile.part, 0, 0, gradient, count, block.columns, &postings.rows()[first]);
  }
}

// Applies or stores the gradient of the parameters that start `at` floats into their block.
void Stepper::deliver(Part part, int layer, std::size_t at, ConstView gradient, int rows,
                      int columns, const std::uint32_t* which) {
  if (gradient_.empty())
    return apply(Layout::index(part, layer), at, gradient, rows, columns, which);
  const Block& block = pass_.layout()(part, layer);
  for (int r = 0; r < rows; ++r) {
    std::copy_n(gradient[r], columns, &gradient_[block.at(which != nullptr ? which[r] : r) + at]);
  }
}

void Stepper::apply(std::size_t block, std::size_t at, ConstView gradient, int rows, int columns,
                    const std::uint32_t* which) {
  LearnerState& state = learner_.state;
  const Block& target = pass_.layout().blocks[block];
  at += target.offset;
  kernels_.update(learner_.rule(plan_, block), {.weights = {&state.weights[at], target.stride},
                                                .first = &state.first_moments[at],
                                                .second = &state.second_moments[at],
                                                .gradient = gradient,
                                                .rows = rows,
                                                .columns = columns,
                                                .which = which});
}

// As PyTorch's clip_grad_norm_.
void Stepper::clip_and_apply() {
  const double squares = std::transform_reduce(gradient_.begin(), gradient_.end(), 0.0, std::plus(),
                                               [](double g) { return g * g; });
  const auto factor = static_cast<float>(learner_.regimen.clip_norm / (std::sqrt(squares) + 1e-6));
  if (factor > 0 && factor < 1) {
    for (float& g : gradient_) g *= factor;
  }
  const std::vector<Block>& blocks = pass_.layout().blocks;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    if (blocks[b].count() == 0) continue;
    apply(b, 0, {&gradient_[blocks[b].offset], blocks[b].stride}, blocks[b].rows, blocks[b].columns,
          nullptr);
  }
  pass_.refresh();
}

}  // namespace tabmlp::cpu
