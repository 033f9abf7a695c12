#include "analysis/inspect.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/machine.h"
#include "base/strings.h"
#include "features/values.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr double kLeakingCorrelation = 0.99;
constexpr std::size_t kRowsToJudgeCorrelation = 20;

void add_warnings(const InspectedColumn& column, Inspection& inspection) {
  const ColumnStatistics& statistics = column.statistics;
  const Role role = column.schema.role;
  const std::size_t present = inspection.rows - statistics.missing;
  const auto warn = [&](const std::string& text) {
    inspection.warnings.push_back(fmt::format("{} {}", quote(column.schema.name), text));
  };
  if (role == Role::target && statistics.missing > 0) {
    warn(fmt::format("is missing in {}, which training leaves out",
                     counted(statistics.missing, "row")));
  }
  if (role == Role::feature && statistics.missing > present) {
    warn(fmt::format("is missing in {} of {} rows", statistics.missing, inspection.rows));
  }
  if (role == Role::id && statistics.distinct < present) {
    warn(fmt::format("repeats in {}; if rows with one id belong together, name it with --group",
                     counted(present - statistics.distinct, "row")));
  }
  if (role != Role::unused && column.schema.type == ColumnType::numeric &&
      !std::isnan(statistics.stray)) {
    warn(fmt::format("holds {}, far from all else; if that means unknown, add it to --na-values",
                     statistics.stray));
  }
  if (std::abs(column.correlation) > kLeakingCorrelation && present >= kRowsToJudgeCorrelation) {
    warn(
        fmt::format("nearly gives the target away (correlation {:.3f}); if it is not known "
                    "beforehand, --ignore it",
                    column.correlation));
  }
}

}  // namespace

std::vector<double> as_numbers(const Values& target) {
  if (target.keys.size() != 2) return target.numbers;
  std::vector<double> numbers;
  numbers.reserve(target.codes.size());
  for (const std::int32_t code : target.codes) numbers.push_back(code < 0 ? kNoValue : code);
  return numbers;
}

Inspection inspect(const Table& table, const Options& options, const Context& context) {
  return inspect(table, infer_schema(table, options, context), threads_or_default(options.threads),
                 context);
}

Inspection inspect(const Table& table, const Schema& schema, int threads, const Context& context) {
  Inspection inspection;
  inspection.rows = table.rows();
  std::vector<double> target;
  if (const auto targets = schema.with_role(Role::target); !targets.empty()) {
    inspection.task = schema.task;
    target = as_numbers(read_values(table, schema, targets, threads, {}).front());
  }
  // A column at a time, so that a large table is not held twice.
  for (const ColumnSchema& column : schema.columns) {
    context.throw_if_cancelled();
    const auto values = read_values(table, schema, std::array{&column}, threads, context);
    InspectedColumn inspected{column, statistics_of(values.front())};
    if (column.role == Role::feature && column.type == ColumnType::numeric && !target.empty()) {
      inspected.correlation = correlation(values.front().numbers, target);
    }
    add_warnings(inspected, inspection);
    inspection.columns.push_back(std::move(inspected));
  }
  return inspection;
}

}  // namespace tabmlp
