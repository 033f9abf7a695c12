#include "export/onnx_inputs.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numbers>

namespace tabmlp::onnx {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

// One sorted list for each column, stored as [column][length]. All are padded with infinity to the
// same power of two, so that one binary search with a fixed number of steps serves them all.
struct SortedLists {
  std::size_t length = 1;
  std::vector<double> values;

  explicit SortedLists(const std::vector<std::vector<double>>& lists) {
    for (const auto& list : lists) length = std::max(length, std::bit_ceil(list.size()));
    for (std::vector<double> list : lists) {
      list.resize(length, HUGE_VAL);
      values.insert(values.end(), list.begin(), list.end());
    }
  }
};

class InputWriter {
 public:
  InputWriter(Graph& graph, const Encoder& encoder, const std::vector<std::string>& names)
      : g_(graph), encoder_(encoder), names_(names) {}

  EncodedInputs write() && {
    std::vector<Tensor> exact_levels;
    if (!encoder_.numerics.empty()) exact_levels = add_numerics();
    add_categories();
    if (!encoder_.trends.empty()) add_trends();
    if (encoder_.exposure) {
      const Tensor cells = cells_of(*encoder_.exposure);
      out_.exposure =
          g_("Where", {g_("Less", {cells, g_.scalar(0.0)}), g_.scalar(kNoValue), cells});
    }
    out_.levels.insert(out_.levels.end(), exact_levels.begin(), exact_levels.end());
    if (!dense_.empty()) out_.dense = g_.concat(dense_);
    return std::move(out_);
  }

 private:
  // Adds a constant [numeric] that holds one field of each numeric encoder.
  Tensor each_numeric(double NumericEncoder::*field) {
    return g_.constant(each_field(encoder_.numerics, field));
  }

  // The cells [N][1] of a numeric or date column. Its input is declared on first use.
  Tensor cells_of(int source) {
    Tensor& cells = cells_[source];
    if (cells.empty()) cells = g_.unsqueeze(g_.input(names_[source], Type::float64), 1);
    return cells;
  }

  Tensor is_finite(const Tensor& values) {
    return g_("Less", {g_("Abs", {values}), g_.scalar(HUGE_VAL)});
  }

  // Mirrors NumericEncoder::value_at() for a formula. An infinite cell is a missing value.
  Tensor generated(const Formula& formula, std::span<const double> bounds) {
    const auto operand = [&](int source, std::size_t at) {
      const Tensor cells = cells_of(source);
      const Tensor bounded =
          bounds.empty() ? cells : g_.clamp<double>(cells, {bounds[at]}, {bounds[at + 1]});
      return g_("Where", {is_finite(cells), bounded, g_.scalar(kNoValue)});
    };
    const Tensor a = operand(formula.left, 0);
    const Tensor b = operand(formula.right, 2);
    switch (formula.operation) {
      case Operation::sum: return g_("Add", {a, b});
      case Operation::difference: return g_("Sub", {a, b});
      case Operation::product: return g_("Mul", {a, b});
      case Operation::ratio: return g_("Div", {a, b});
      case Operation::phase: break;
    }
    return g_("Mod", {a, g_.scalar(formula.period)}, {{"fmod", 1}});
  }

  // Mirrors Trend::at(), for all trends at once.
  void add_trends() {
    std::vector<Tensor> columns;
    std::vector<double> lows;
    std::vector<double> highs;
    Matrix<double> slopes(encoder_.trends.size(), encoder_.trend_targets);
    for (const Trend& trend : encoder_.trends) {
      slopes[columns.size()][trend.target] = trend.slope;
      columns.push_back(cells_of(trend.source));
      lows.push_back(std::min(trend.edge, trend.limit));
      highs.push_back(std::max(trend.edge, trend.limit));
    }
    const Tensor cells = g_.concat(columns);
    const Tensor edges = g_.constant(each_field(encoder_.trends, &Trend::edge));
    const Tensor within = g_.clamp(g_("Where", {is_finite(cells), cells, edges}), lows, highs);
    out_.trend =
        g_("MatMul", {g_("Sub", {within, edges}),
                      g_.constant(slopes.values, {std::ssize(columns), encoder_.trend_targets})});
  }

  // Mirrors date_part_of(). ONNX Runtime has Sin for doubles but not Cos, so a cosine is computed
  // as a sine a quarter of a turn later.
  Tensor date_part(const Tensor& seconds, DatePart date_part) {
    if (date_part == DatePart::value) return seconds;
    const Tensor period = g_.scalar(period_of(date_part));
    const Tensor turn = g_("Div", {g_("Mod", {seconds, period}, {{"fmod", 1}}), period});
    const Tensor shifted = g_("Add", {turn, g_.scalar(is_sine(date_part) ? 0.0 : 0.25)});
    const Tensor wave = g_("Sin", {g_("Mul", {shifted, g_.scalar(2 * std::numbers::pi)})});
    const Tensor steps = g_.scalar(kCycleSteps);
    return g_("Div", {g_("Round", {g_("Mul", {wave, steps})}), steps});
  }

  // ONNX has no searchsorted, so this unrolls a binary search. For each of `values` [N][column], it
  // gives the index in `items` of the last item of that column's list that is not above the value,
  // or of the first item if all are. `items` is the constant made from `lists.values`.
  Tensor search(const Tensor& values, const Tensor& items, const SortedLists& lists) {
    Integers starts;
    for (std::size_t at = 0; at < lists.values.size(); at += lists.length)
      starts.push_back(static_cast<std::int64_t>(at));
    Tensor place = g_("Expand", {g_.constant(starts), g_("Shape", {values})});
    for (auto step = static_cast<std::int64_t>(lists.length / 2); step > 0; step /= 2) {
      const Tensor next = g_("Add", {place, g_.scalar(step)});
      place = g_("Where", {g_("Greater", {g_("Gather", {items, next}), values}), place, next});
    }
    return place;
  }

  // Imputes and scales the numeric columns. Returns a level [N] for each column whose frequent
  // exact values are also treated as categories; level 0 means that the value is not one of them.
  std::vector<Tensor> add_numerics() {
    std::vector<double> lows;
    std::vector<double> highs;
    std::vector<Tensor> columns;
    Integers flagged;
    for (const NumericEncoder& numeric : encoder_.numerics) {
      lows.push_back(numeric.bounded ? numeric.quantiles.front() : -kLargest);
      highs.push_back(numeric.bounded ? numeric.quantiles.back() : kLargest);
      if (numeric.flags_missing) flagged.push_back(std::ssize(columns));
      columns.push_back(numeric.formula ? generated(*numeric.formula, numeric.operand_bounds)
                                        : date_part(cells_of(numeric.source), numeric.date_part));
    }
    const Tensor cells = g_.concat(columns);
    const Tensor present = is_finite(cells);
    const Tensor values =
        g_.clamp(g_("Where", {present, cells, each_numeric(&NumericEncoder::fill)}), lows, highs);
    const Tensor centred = g_.clamp<double>(
        g_("Sub", {values, each_numeric(&NumericEncoder::centre)}), {-kLargest}, {kLargest});
    const Tensor scaled = g_("Mul", {centred, each_numeric(&NumericEncoder::scale)});
    const Tensor u =
        g_.cast(g_.clamp<double>(scaled, {-kLargestInput}, {kLargestInput}), Type::float32);
    dense_.push_back(encoder_.numerics[0].quantiles.empty() ? u
                                                            : add_numeric_embeddings(values, u));
    if (!flagged.empty()) {
      dense_.push_back(
          g_("Where", {g_.columns(present, flagged), g_.scalar(0.F), g_.scalar(kOneHot)}));
    }

    std::vector<Tensor> exact_levels;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      std::vector<double> exact = encoder_.numerics[index].exact_values;
      if (exact.empty()) continue;
      exact.insert(exact.begin(), -HUGE_VAL);
      const SortedLists lists({exact});
      const Tensor items = g_.constant(lists.values);
      const Tensor place = search(columns[index], items, lists);
      const Tensor distance =
          g_("Abs", {g_("Sub", {g_("Gather", {items, place}), columns[index]})});
      const Tensor found = g_("Less", {distance, g_.scalar(std::numeric_limits<double>::min())});
      const Tensor level = g_("Where", {found, place, g_.scalar<std::int64_t>(0)});
      exact_levels.push_back(g_("Squeeze", {level, g_.scalar<std::int64_t>(1)}));
    }
    return exact_levels;
  }

  // Mirrors NumericEncoder::encode for tuned presets. `values` are the imputed numbers and `u`
  // their scaled form, both [N][numeric]. It sets the inputs of the numeric embeddings, and returns
  // x, the mean of the smoothly clipped `u` and the value's normal score.
  Tensor add_numeric_embeddings(const Tensor& values, const Tensor& u) {
    const auto quantiles = each_field(encoder_.numerics, &NumericEncoder::quantiles);
    const SortedLists lists(quantiles);
    const Tensor items = g_.constant(lists.values);
    const Tensor place = search(values, items, lists);
    // `table` is a member of NumericEncoder with one entry for each quantile. This gathers its
    // entry at each `place` or, with `difference`, the step from that entry to the next. Where
    // there is no such entry it gives `otherwise`.
    const auto look_up = [&](auto table, bool difference, double otherwise) {
      std::vector<double> padded(lists.values.size(), otherwise);
      for (std::size_t index = 0; index < quantiles.size(); ++index) {
        const auto& entries = encoder_.numerics[index].*table;
        for (std::size_t i = 0; i + (difference ? 1 : 0) < entries.size(); ++i) {
          padded[index * lists.length + i] =
              difference ? double{entries[i + 1]} - entries[i] : entries[i];
        }
      }
      return g_("Gather", {g_.constant(padded), place});
    };
    const Tensor past = g_("Sub", {values, g_("Gather", {items, place})});
    const Tensor fraction = g_.clamp<double>(
        g_("Div", {past, look_up(&NumericEncoder::quantiles, true, kLargest)}), {0}, {1});
    const auto interpolate = [&](auto table) {
      return g_.cast(
          g_("Add", {look_up(table, false, 0), g_("Mul", {fraction, look_up(table, true, 0)})}),
          Type::float32);
    };

    Tensor x =
        g_("Mul", {g_("Add", {smooth_clip(g_, u), interpolate(&NumericEncoder::normal_scores)}),
                   g_.scalar(0.5F)});
    const Tensor position = interpolate(&NumericEncoder::positions);
    const Tensor knot = g_("Floor", {position});
    out_.xs = g_.unsqueeze(x, 2);
    out_.knot_fraction = g_.unsqueeze(g_("Sub", {position, knot}), 2);
    out_.knots = g_.cast(knot, Type::int64);
    return x;
  }

  // Declares a string input, and maps it to `first` plus the index of its level, or else to
  // `unseen`. A level matches by its normalised key or by its spelling in the training data.
  Tensor level_of(const CategoryEncoder& category, std::int64_t first, std::int64_t unseen) {
    std::map<std::string, std::int64_t> levels;
    for (const auto* spellings : {&category.keys, &category.labels}) {
      for (int level = 0; level < category.levels(); ++level)
        levels.emplace((*spellings)[level], first + level);
    }
    levels.emplace("", unseen);
    std::vector<std::string> keys;
    Integers values;
    for (const auto& [key, value] : levels) {
      keys.push_back(key);
      values.push_back(value);
    }
    return g_("LabelEncoder", {g_.input(names_[category.source], Type::string)},
              {{"keys_strings", keys}, {"values_int64s", values}, {"default_int64", unseen}});
  }

  void add_categories() {
    const int sparse = encoder_.shape().sparse;
    std::vector<Tensor> one_hots;
    int first = 0;
    for (const CategoryEncoder& category : encoder_.categories) {
      if (category.form == CategoryForm::sparse) {
        one_hots.push_back(g_.unsqueeze(level_of(category, first, sparse), 1));
        first += category.levels();
      } else if (category.form == CategoryForm::embedded) {
        out_.levels.push_back(level_of(category, 1, 0));
      } else if (category.levels() == 0) {
        // No level was frequent enough to be stored, so the input is declared but never read.
        g_.input(names_[category.source], Type::string);
      } else {
        Matrix<float> table(category.levels() + 1, category.dense_width());
        for (int level = -1; level < category.levels(); ++level)
          category.write_one_hot(level, table[level + 1]);
        dense_.push_back(g_(
            "Gather", {g_.constant(table.values, {category.levels() + 1, category.dense_width()}),
                       level_of(category, 1, 0)}));
      }
    }
    if (!one_hots.empty()) out_.one_hots = g_.concat(one_hots);
  }

  Graph& g_;
  const Encoder& encoder_;
  const std::vector<std::string>& names_;
  std::map<int, Tensor> cells_;
  std::vector<Tensor> dense_;
  EncodedInputs out_;
};

}  // namespace

Tensor smooth_clip(Graph& g, const Tensor& u) {
  return g("Div", {u, g("Sqrt",
                        {g("Add", {g.scalar(1.F), g("Div", {g("Mul", {u, u}), g.scalar(9.F)})})})});
}

EncodedInputs encode_inputs(Graph& graph, const Encoder& encoder,
                            const std::vector<std::string>& names) {
  return InputWriter(graph, encoder, names).write();
}

}  // namespace tabmlp::onnx
