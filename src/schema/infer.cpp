// Infers the schema of a training table. It applies the user's options, guesses the rest, and then
// reports what it decided. To "freeze" a column is to record how its cells are written, so that
// later files are read in the same way.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/machine.h"
#include "base/thread_pool.h"
#include "options/resolve.h"
#include "schema/dates.h"
#include "schema/guess.h"
#include "schema/levels.h"
#include "schema/numbers.h"
#include "schema/rows.h"
#include "schema/schema.h"
#include "table/origin.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostLevels = 1'000'000;
constexpr std::size_t kMostClasses = 10'000;

// What the options ask of one column and through which flags, followed by what inference found.
struct ColumnRequest {
  std::optional<Role> role;
  std::optional<ColumnType> type;
  std::string role_flag, type_flag;
  bool is_time = false;

  bool named_id = false;
  bool uses_date_format = false;
  std::string remark;   // follows the column's name in a notice
  std::string warning;  // follows it in a warning
};

template <class T>
void ask(std::optional<T>& slot, std::string& asked_by, T value, const std::string& flag,
         const std::string& name) {
  if (slot && (slot != value || asked_by == flag)) {
    fail<UsageError>("column {} is named by both {} and {}; keep one", quote(name), asked_by, flag);
  }
  slot = value;
  asked_by = flag;
}

option::Names listed(const option::Text& name) {
  return name ? option::Names{*name} : option::Names{};
}

std::vector<ColumnRequest> column_requests(const Schema& schema, const Options& options) {
  std::vector<ColumnRequest> requests(schema.columns.size());
  const auto request_for = [&](const std::string& name) -> ColumnRequest& {
    return requests[&schema.column(name) - schema.columns.data()];
  };
  const auto give = [&](const option::Names& names, const std::string& flag,
                        std::optional<Role> role, std::optional<ColumnType> type) {
    for (const std::string& name : names) {
      ColumnRequest& request = request_for(name);
      if (role) ask(request.role, request.role_flag, *role, flag, name);
      if (type) ask(request.type, request.type_flag, *type, flag, name);
    }
  };
  give(options.target, "--target", Role::target, {});
  give(options.ignore, "--ignore", Role::unused, {});
  give(listed(options.weight), "--weight", Role::weight, ColumnType::numeric);
  give(listed(options.exposure), "--exposure", Role::feature, ColumnType::numeric);
  give(listed(options.group), "--group", Role::unused, ColumnType::categorical);
  give(listed(options.fold_column), "--fold-column", Role::unused, ColumnType::categorical);
  give(options.numeric, "--numeric", {}, ColumnType::numeric);
  give(options.categorical, "--categorical", {}, ColumnType::categorical);
  give(options.text, "--text", {}, ColumnType::text);
  // An id may group the rows as well.
  for (const std::string& name : options.id) {
    if (request_for(name).role_flag == "--group") request_for(name).role.reset();
  }
  give(options.id, "--id", Role::id, {});
  if (options.time) request_for(*options.time).is_time = true;
  return requests;
}

// Sets the task and the targets' types. Returns a notice if the task was a guess.
std::string choose_task(const Table& table, const Options& options, Schema& schema,
                        std::vector<ColumnRequest>& requests) {
  std::optional<Task> task;
  if (const auto name = implied_task(options)) task = from_name<Task>(*name);
  if (options.target.size() > 1) {
    if (task == Task::classification) fail<UsageError>("classification takes one --target");
    task = Task::regression;
  }
  std::string notice;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    ColumnRequest& request = requests[i];
    if (request.role != Role::target) continue;
    const std::string& name = schema.columns[i].name;
    const RawColumn raw(table, table.columns()[i], schema);
    if (raw.filled() == 0) fail("{}: the target {} has no values", table.source(), quote(name));
    if (!task && request.type) {
      task = request.type == ColumnType::numeric ? Task::regression : Task::classification;
    }
    if (!task) {
      const TaskGuess guess = guess_task(raw);
      task = guess.task;
      notice = fmt::format("{}, because {} {} (--task overrides{})", name_of(guess.task),
                           quote(name), guess.why,
                           guess.may_be_counts ? "; if they are counts, use --loss poisson" : "");
    }
    ask(request.type, request.type_flag,
        task == Task::regression ? ColumnType::numeric : ColumnType::categorical,
        "--target for " + name_of(*task), name);
  }
  schema.task = task.value_or(Task::regression);
  return notice;
}

void choose_type(const RawColumn& raw, ColumnRequest& request, ColumnSchema& column) {
  if (request.role_flag != "--ignore") {
    require_readable(raw.table, raw.column, "convert it, or name it in --ignore");
  }
  request.uses_date_format = uses_date_format(raw);
  if (request.is_time) {
    const auto type = request.type ? request.type : ordered_type(raw);
    if (type != ColumnType::numeric && type != ColumnType::date) {
      fail(
          "{}: --time needs numbers or dates, and column {} is not read as either; try "
          "--date-format",
          raw.table.source(), quote(column.name));
    }
    column.type = *type;
  } else if (request.type || request.role == Role::id) {
    column.type = request.type.value_or(ColumnType::id);
  } else {
    const TypeGuess guess = guess_type(raw);
    column.type = guess.type;
    request.named_id = guess.named_id;
    const bool words = guess.type == ColumnType::categorical || guess.type == ColumnType::id;
    if (request.uses_date_format && words && raw.plain == 0 && !request.role && !guess.named_id) {
      request.warning =
          "not read as dates, though some cells fit --date-format; mend the others, or pass "
          "--categorical";
    }
    if (!guess.why.empty() && !request.role) {
      const char* flags = guess.type == ColumnType::categorical ? "--numeric"
                          : guess.type == ColumnType::id ? "--numeric, --categorical or --text"
                                                         : "--categorical";
      request.remark = fmt::format(
          "read as {}, because {} ({} overrides)",
          guess.type == ColumnType::id ? "an id and not learned from" : name_of(guess.type),
          guess.why, flags);
    }
  }
  const bool useless = column.type == ColumnType::id || column.type == ColumnType::constant;
  column.role = request.role.value_or(useless ? Role::unused : Role::feature);
}

void require_numbers(const RawColumn& raw, const Numbers& numbers, const ColumnRequest& request) {
  const std::vector<double> values = numbers.values();
  const std::size_t good = count_present(values);
  // A target or weight must be mostly numbers. For a feature under --numeric, one number is enough.
  if (request.role ? 2 * good >= raw.filled() : good > 0 || raw.filled() == 0) return;
  std::size_t row = 0;
  while (!std::isnan(values[row]) || raw.text(raw[row]).empty()) ++row;
  fail("{}: {} is not a number, as {} needs; {}", raw.place(row), quote(raw.column.text(row)),
       request.type_flag,
       request.role == Role::target ? "pass --task classification, or list it in --na-values"
                                    : "choose another column, or list it in --na-values");
}

void freeze_levels(const RawColumn& raw, ColumnRequest& request, ColumnSchema& column) {
  Numbers(raw, {}).freeze_decimal(column);
  if (const auto clash = find_case_clash(raw)) {
    column.match_case = clash->meaningful || raw.column.cells().declared == Declared::labels;
    if (request.remark.empty() && column.role != Role::unused) {
      request.remark =
          fmt::format("levels such as {} and {} are {}", quote(clash->first), quote(clash->second),
                      column.match_case ? "kept apart" : "merged");
    }
  }
  const bool target = column.role == Role::target;
  const std::size_t limit = target ? kMostClasses : kMostLevels;
  const bool may_exceed =
      raw.plain + raw.words.size() > limit && (target || column.role == Role::feature);
  if (const std::size_t levels = may_exceed ? Spellings(raw).cells.size() : 0; levels > limit) {
    fail("{}: column {} has {} different values, and the limit is {}; {}", raw.table.source(),
         quote(column.name), levels, limit,
         target ? "pass --task regression if they are quantities" : "pass --ignore or --text");
  }
  column.booleans = booleans_of(raw, column);
  if (!target) return;
  if (const auto clash = freeze_classes(raw, column)) {
    request.remark = fmt::format("classes such as {} and {} are {}", quote(clash->first),
                                 quote(clash->second), clash->meaningful ? "kept apart" : "merged");
  }
}

void freeze_numbers(const RawColumn& raw, ColumnRequest& request, ColumnSchema& column,
                    bool needed) {
  // A target or weight of plain numbers stays as it is, even if they fit a time format such as %H.
  column.time_of_day = (!request.type || 2 * raw.plain <= raw.filled()) && holds_times(raw);
  if (column.time_of_day) return;
  if (holds_only_booleans(raw)) column.booleans = Booleans::digits;
  const Numbers numbers(raw, column);
  if (!needed && numbers.decimal.basis == DecimalMark::Basis::unknown)
    column.type = ColumnType::categorical;
  if (needed) numbers.require_decimal();
  if (request.type) require_numbers(raw, numbers, request);
  if (needed && numbers.decimal.basis == DecimalMark::Basis::assumed) {
    request.warning = numbers.decimal.doubt();
  }
  numbers.freeze(column);
}

// Records what a later, shorter file might not show: the unit, the order of dates and so on.
void freeze(const RawColumn& raw, ColumnRequest& request, ColumnSchema& column) {
  // A doubt about a column that nothing will use need not stop the run.
  const bool needed = column.role != Role::unused || request.is_time || request.type;
  if (column.type == ColumnType::numeric) {
    freeze_numbers(raw, request, column, needed);
  } else if (column.type == ColumnType::date) {
    const Dates dates(raw, {});
    if (!needed && !dates.order_is_settled()) column.type = ColumnType::categorical;
    if (needed) dates.require_order();
    if (!dates.freeze(column) && needed) {
      request.warning = fmt::format(
          "two-digit years span nearly a century or more, and are read as {} to {}; write them "
          "with four digits",
          column.first_year, column.first_year + 99);
    }
  } else if (column.type == ColumnType::categorical) {
    freeze_levels(raw, request, column);
  }
}

// Unless --id was given, chooses the id column to copy into the predictions, preferring one whose
// name says that it is an id. All levels of a pandas MultiIndex are copied together.
void choose_id(const Table& table, Schema& schema, const std::vector<ColumnRequest>& requests) {
  const auto is_index = [&](std::size_t i) {
    return table.columns()[i].cells().declared == Declared::index;
  };
  std::size_t best = 0;
  int highest = 0;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const ColumnSchema& column = schema.columns[i];
    if (requests[i].role == Role::id) return;
    if (column.type != ColumnType::id || requests[i].role) continue;
    const bool unnamed = column.name.starts_with("Unnamed") || column.name.starts_with("__");
    const int rank = !requests[i].named_id ? 1 : unnamed ? 2 : 3;
    if (rank > highest) {
      highest = rank;
      best = i;
    }
  }
  for (std::size_t i = 0; highest > 0 && i < requests.size(); ++i) {
    if (schema.columns[i].type != ColumnType::id || requests[i].role) continue;
    if (i == best || (is_index(i) && is_index(best))) schema.columns[i].role = Role::id;
  }
}

// A format that matches nothing would silently leave the intended column categorical.
void check_format_is_used(const Table& table, const Schema& schema,
                          const std::vector<ColumnRequest>& requests, const Context& context) {
  if (schema.date_format.empty() || std::ranges::any_of(requests, &ColumnRequest::uses_date_format))
    return;
  const std::string text =
      fmt::format("{}: --date-format {} fits no column; correct it, or leave it out",
                  table.source(), quote(schema.date_format));
  const auto is_dated = [](const ColumnSchema& column) {
    return column.type == ColumnType::date || column.time_of_day;
  };
  if (std::ranges::none_of(schema.columns, is_dated)) throw UsageError(text);
  context.warn(text);
}

void describe(const Table& table, const Schema& schema, const std::vector<ColumnRequest>& requests,
              const Context& context) {
  std::map<ColumnType, std::size_t> features;
  std::map<std::string, std::vector<std::string>> remarks, warnings;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const ColumnSchema& column = schema.columns[i];
    if (column.role == Role::feature && column.name != schema.exposure) ++features[column.type];
    if (!requests[i].remark.empty()) remarks[requests[i].remark].push_back(column.name);
    if (!requests[i].warning.empty()) warnings[requests[i].warning].push_back(column.name);
    if (column.type == ColumnType::constant && !requests[i].role) {
      remarks["left out as constant or empty"].push_back(column.name);
    }
  }
  std::vector<std::string> counts;
  counts.reserve(features.size());
  for (const auto& [type, count] : features) {
    counts.push_back(fmt::format("{} {}", count, name_of(type)));
  }
  context.notice(fmt::format("{}: {}; features: {}", table.source(), counted(table.rows(), "row"),
                             counts.empty() ? "none" : join(counts, ", ")));
  for (const auto& [remark, names] : remarks)
    context.notice(join_some(quote_each(names)) + ": " + remark);
  for (const auto& [warning, names] : warnings)
    context.warn(join_some(quote_each(names)) + ": " + warning);
}

}  // namespace

Schema infer_schema(const Table& table, const Options& options, const Context& context) {
  if (table.rows() == 0) fail("{} has no rows of data", table.source());
  Schema schema;
  for (const Column& column : table.columns()) schema.columns.push_back({.name = column.name()});
  schema.na_values = options.na_values.empty() ? table.origin().na_values : options.na_values;
  schema.date_format = options.date_format.value_or(table.origin().date_format);
  schema.float32_as_decimal = true;
  DateFormat(schema.date_format).check();

  // A table made in memory has not been through the reader, which records the mark.
  auto origin = std::make_shared<Origin>(table.origin());
  if (options.decimal && !options.decimal->empty()) origin->decimal = options.decimal->front();
  const Table marked(table.columns(), origin);

  std::vector<ColumnRequest> requests = column_requests(schema, options);
  if (options.exposure) schema.exposure = schema.column(*options.exposure).name;
  const std::string task_notice = choose_task(marked, options, schema, requests);
  ThreadPool(useful_threads(table, requests.size(), threads_or_default(options.threads)))
      .run(requests.size(), [&](std::size_t i, int /*thread*/) {
        context.throw_if_cancelled();
        const RawColumn raw(marked, marked.columns()[i], schema);
        choose_type(raw, requests[i], schema.columns[i]);
        freeze(raw, requests[i], schema.columns[i]);
      });
  check_format_is_used(table, schema, requests, context);
  choose_id(table, schema, requests);
  describe(table, schema, requests, context);
  if (!task_notice.empty()) context.notice(task_notice);
  return schema;
}

}  // namespace tabmlp
