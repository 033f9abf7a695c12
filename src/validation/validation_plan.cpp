#include "validation/validation_plan.h"

#include <array>

#include "base/fail.h"
#include "base/random.h"
#include "table/unicode.h"
#include "validation/repeated_ids.h"
#include "validation/row_filter.h"

namespace tabmlp {
namespace {

constexpr int kDefaultFolds = 5;
constexpr double kDefaultHoldout = 0.2;
// With fewer rows, validation says nothing and costs much, so it happens only when asked for.
constexpr std::size_t kFewestRowsToValidate = 10;
constexpr double kInnerFoldFraction = 0.25;
// With more rows, a fifth of them matters little, and each repeat adds generated features to hold.
constexpr std::size_t kMostRowsToRepeat = 100'000;

void choose_group_columns(ValidationPlan& plan, const Table& table, const Schema& schema,
                          const Options& options, const Context& context) {
  if (options.time && options.group) {
    context.notice(fmt::format(
        "with --time and --group, {} is not a feature, and later rows are scored by networks that "
        "saw no row of their group; to score the future of known series, drop --group",
        quote(*options.group)));
  }
  if (options.group) plan.group_columns = {*options.group};
  if (const auto ids = find_repeated_ids(table, schema, options)) {
    plan.group_columns = ids->columns;
    ids->columns.empty() ? plan.warnings.push_back(ids->message) : context.notice(ids->message);
  }
}

std::vector<Split> cross_validation(const Table& table, const Schema& schema,
                                    const Options& options, const Splitter& splitter,
                                    const Rows& rows, const Context& context) {
  if (options.fold_column) {
    const auto values =
        read_values(table, schema, std::array{&schema.column(*options.fold_column)}, 1, context);
    std::vector<Split> splits = folds_from_codes(take_rows(values[0].codes, rows));
    for (Split& split : splits) split = renumber(split, rows);
    return splits;
  }
  const auto asked = static_cast<std::size_t>(options.folds.value_or(kDefaultFolds));
  std::vector<Split> splits = splitter.folds(rows, static_cast<int>(asked));
  if (splits.size() < asked)
    context.notice(
        fmt::format("the rows allow only {}, not {}", counted(splits.size(), "fold"), asked));
  return splits;
}

std::string describe(const ValidationPlan& plan, const Options& options) {
  const std::string folds = counted(plan.folds.size(), "fold");
  if (options.fold_column) return fmt::format("{} from {}", folds, *options.fold_column);
  if (!options.folds && !options.holdout) return "validation file";
  if (options.holdout == 0.0) return "";
  std::string method =
      options.folds ? folds : fmt::format("{:g}% held out", 100 * *options.holdout);
  if (!plan.group_columns.empty()) method += ", grouped by " + join(plan.group_columns, " and ");
  if (options.time) method += fmt::format(", forward in {}", *options.time);
  return method;
}

// The earliest fold in time has no earlier fold to choose its epoch, so this makes one from its
// training rows.
void add_inner_fold(ValidationPlan& plan) {
  try {
    Fold inner{plan.splitter.holdout(plan.folds[0].train, kInnerFoldFraction), FoldRole::inner,
               false, true};
    plan.folds.insert(plan.folds.begin(), std::move(inner));
  } catch (const Error&) {
    // Rows that all have the same time cannot be split. The first fold then trains to its last
    // epoch.
  }
}

// Adds the folds that the user did not ask for, and says which folds decide for which.
void complete_folds(ValidationPlan& plan, const ValidationConfig& config) {
  std::vector<Fold>& folds = plan.folds;
  const bool forward = !folds.empty() && folds[0].forward;
  if (forward && config.selects) add_inner_fold(plan);
  if (folds.empty() && !config.always_folds && !plan.held_out.empty()) {
    folds.push_back({{plan.training, plan.held_out}});
  } else if (folds.empty() || plan.method.empty() || forward) {
    // The model is made of refits on all rows if the user asked for no validation, or if the folds
    // go forward in time. None of those folds trains on the latest rows, which matter most.
    for (Fold& fold : folds) fold.in_model = false;
    folds.insert(folds.end(), config.refits, {{plan.training, {}}, FoldRole::refit});
  }
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    folds[fold].deciders = plan.validated_folds();
    std::erase_if(folds[fold].deciders,
                  [&](std::size_t other) { return forward ? other >= fold : other == fold; });
  }
}

}  // namespace

std::vector<std::size_t> ValidationPlan::validated_folds() const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < folds.size(); ++place) {
    if (folds[place].role != FoldRole::refit) places.push_back(place);
  }
  return places;
}

Options with_validation(Options options, const ValidationConfig& config, std::size_t rows,
                        bool has_valid_table, const Context& context) {
  const bool chosen = options.folds || options.holdout || options.fold_column;
  if (chosen && has_valid_table)
    fail<UsageError>("a validation table takes the place of folds and a hold-out");
  if (chosen || has_valid_table) return options;
  if (rows < kFewestRowsToValidate) {
    context.notice(fmt::format("{} rows are too few to validate on, so all of them train", rows));
    options.holdout = 0;
  } else if (config.always_folds) {
    options.folds = kDefaultFolds;
  } else {
    options.holdout = kDefaultHoldout;
  }
  return options;
}

ValidationPlan plan_validation(const Table& table, const Schema& schema, const Options& options,
                               const ValidationConfig& config, const TargetColumns& target_columns,
                               const Rows& valid_rows, std::span<const double> row_keys,
                               const Context& context) {
  ValidationPlan plan;
  if (valid_rows.empty() || options.group)
    choose_group_columns(plan, table, schema, options, context);
  plan.splitter =
      make_splitter(table, schema, options, target_columns, plan.group_columns, row_keys);
  Split outer = options.holdout > 0 ? plan.splitter.holdout(target_columns.rows, *options.holdout)
                                    : Split{target_columns.rows, valid_rows};
  plan.held_out = std::move(outer.valid);

  // Rows that the user's rules drop never train, but they still validate, as new rows would.
  const auto without_dropped = [&](Rows rows, const std::vector<bool>& dropped) {
    std::erase_if(rows, [&](std::uint32_t row) { return dropped[row]; });
    if (rows.empty()) fail("a fold has no row left to train on; use fewer folds or more rows");
    return rows;
  };
  const std::vector<bool> dropped = rows_to_drop(table, schema, outer.train, options, context);
  plan.training = without_dropped(outer.train, dropped);
  if (options.folds || options.fold_column ||
      (config.always_folds && outer.train.size() >= kFewestRowsToValidate)) {
    const bool forward = options.time && !options.fold_column;
    for (Split& split :
         cross_validation(table, schema, options, plan.splitter, outer.train, context)) {
      // Later rows must have no say in what counts as an outlier among earlier ones.
      split.train =
          without_dropped(split.train, forward && options.drop_outliers
                                           ? rows_to_drop(table, schema, split.train, options, {})
                                           : dropped);
      plan.folds.push_back({std::move(split), FoldRole::validation, true, forward});
    }
  }
  plan.method = describe(plan, options);
  const std::size_t folds = plan.folds.size();
  complete_folds(plan, config);

  const bool random_folds = folds > 0 && !options.time && !options.fold_column && row_keys.empty();
  if (!random_folds || outer.train.size() > kMostRowsToRepeat) return plan;
  Splitter splitter = plan.splitter;
  for (int repeat = 1; repeat < config.repeats; ++repeat) {
    splitter.seed = derive_seed(plan.splitter.seed, repeat);
    std::vector<Split> splits = splitter.folds(outer.train, static_cast<int>(folds));
    if (splits.size() < folds) continue;
    for (Split& split : splits)
      plan.repeats.push_back({without_dropped(split.train, dropped), std::move(split.valid)});
    plan.repeats.insert(plan.repeats.end(), plan.folds.size() - folds, {plan.training, {}});
  }
  return plan;
}

}  // namespace tabmlp
