#include "validation/row_filter.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "schema/rows.h"
#include "table/unicode.h"
#include "validation/rule.h"

namespace tabmlp {
namespace {

// A normal distribution's standard deviation over its median absolute deviation.
constexpr double kDeviationsPerMad = 1.4826;

// Three-valued logic, as in SQL: a comparison with a missing value is unknown, and so is its
// negation. With the values in this order, "and" is the minimum and "or" the maximum.
enum class Ternary : std::uint8_t { no, unknown, yes };
using Ternaries = std::vector<Ternary>;

Ternary ternary_of(bool holds) { return holds ? Ternary::yes : Ternary::no; }

bool holds(double a, Comparison comparison, double b) {
  switch (comparison) {
    case Comparison::less: return a < b;
    case Comparison::at_most: return a <= b;
    case Comparison::equal: return a == b;
    case Comparison::unequal: return a != b;
    case Comparison::at_least: return a >= b;
    case Comparison::greater: return a > b;
  }
  return false;
}

double number_in(const RuleStep& step, const Schema& schema, const ColumnSchema& column) {
  double number = kNoValue;
  if (column.type == ColumnType::date) {
    const Table cell({Column(column.name, std::vector{step.value})}, "--drop-rows");
    number = read_silently(cell, schema, column).numbers.front();
  } else if (const char* end = step.value.data() + step.value.size();
             fast_float::from_chars(step.value.data(), end, number).ptr != end) {
    number = kNoValue;
  }
  if (std::isnan(number)) {
    fail<UsageError>(
        "--drop-rows compares {} with {}, which is not {}", quote(column.name), quote(step.value),
        column.type == ColumnType::date ? "a date as the file writes them" : "a number");
  }
  return number;
}

double level_in(const RuleStep& step, const ColumnSchema& column, const Values& values) {
  if (step.comparison != Comparison::equal && step.comparison != Comparison::unequal) {
    fail<UsageError>("--drop-rows: {} is not read as numbers, so compare it with == or !=",
                     quote(column.name));
  }
  const auto level = std::ranges::find(values.keys, level_key(column, step.value));
  if (level == values.keys.end()) {
    const std::string guess = closest_word(step.value, values.labels);
    fail<UsageError>("--drop-rows: {} is never {}; {}", quote(column.name), quote(step.value),
                     guess.empty() ? "`tabmlp inspect` shows what it holds"
                                   : fmt::format("did you mean {}?", quote(guess)));
  }
  return static_cast<double>(level - values.keys.begin());
}

Ternaries compare(const RuleStep& step, const Table& table, const Schema& schema) {
  const ColumnSchema& column = schema.column(step.column);
  const Values values = read_silently(table, schema, column);
  const bool levels = !values.codes.empty();
  const double other = levels ? level_in(step, column, values) : number_in(step, schema, column);
  Ternaries results(table.rows(), Ternary::unknown);
  for (std::size_t row = 0; row < results.size(); ++row) {
    if (!is_missing(values, row))
      results[row] = ternary_of(holds(sort_key(values, row), step.comparison, other));
  }
  return results;
}

Ternaries apply_rule(const Rule& rule, const Table& table, const Schema& schema) {
  std::vector<Ternaries> stack;
  for (const RuleStep& step : rule) {
    if (step.kind == RuleStep::Kind::compare) {
      stack.push_back(compare(step, table, schema));
    } else if (step.kind == RuleStep::Kind::negate) {
      for (Ternary& result : stack.back()) {
        if (result != Ternary::unknown) result = ternary_of(result == Ternary::no);
      }
    } else {
      const Ternaries right = std::move(stack.back());
      stack.pop_back();
      std::ranges::transform(stack.back(), right, stack.back().begin(), [&](Ternary a, Ternary b) {
        return step.kind == RuleStep::Kind::both ? std::min(a, b) : std::max(a, b);
      });
    }
  }
  return std::move(stack.back());
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return quantile(values, 0.5);
}

Ternaries find_outliers(const Table& table, const Schema& schema, const Rows& candidates,
                        double z_score, const Context& context) {
  Ternaries outlying(table.rows(), Ternary::no);
  for (const ColumnSchema& column : schema.columns) {
    const bool learned = column.role == Role::feature || column.role == Role::target;
    if (!learned || column.type != ColumnType::numeric) continue;
    context.throw_if_cancelled();
    const std::vector<double> numbers = read_silently(table, schema, column).numbers;
    std::vector<double> sample;
    for (const std::uint32_t row : candidates) {
      if (!std::isnan(numbers[row])) sample.push_back(numbers[row]);
    }
    if (sample.empty()) continue;
    const double median = median_of(sample);
    for (double& value : sample) value = std::abs(value - median);
    const double reach = z_score * kDeviationsPerMad * median_of(std::move(sample));
    // If most values are equal, the deviation is 0 and every other value would be an outlier.
    if (reach == 0) continue;
    for (const std::uint32_t row : candidates) {
      if (std::abs(numbers[row] - median) > reach) outlying[row] = Ternary::yes;
    }
  }
  return outlying;
}

}  // namespace

std::vector<bool> rows_to_drop(const Table& table, const Schema& schema, const Rows& candidates,
                               const Options& options, const Context& context) {
  std::vector<bool> dropped(table.rows());
  const auto drop = [&](const Ternaries& results, const std::string& cause) {
    std::size_t count = 0;
    for (const std::uint32_t row : candidates) {
      if (results[row] != Ternary::yes) continue;
      dropped[row] = true;
      ++count;
    }
    if (std::ranges::all_of(candidates, [&](auto row) { return dropped[row]; })) {
      fail("{} leaves no rows to train on; loosen it", cause);
    }
    context.notice(fmt::format("{} keeps {} out of training", cause, counted(count, "row")));
  };
  for (const std::string& rule : options.drop_rows) {
    drop(apply_rule(parse_rule(rule), table, schema), "--drop-rows " + quote(rule));
  }
  if (const auto z_score = options.drop_outliers) {
    drop(find_outliers(table, schema, candidates, *z_score, context),
         fmt::format("--drop-outliers {}", *z_score));
  }
  return dropped;
}

}  // namespace tabmlp
