// Runs `tabmlp forecast`.

#include <algorithm>
#include <set>

#include "cli/console.h"
#include "cli/paths.h"
#include "cli/results.h"
#include "forecast/parts.h"
#include "options/registry.h"
#include "table/unicode.h"

namespace tabmlp::cli {
namespace {

// The flags of the training run may be repeated, but only the horizon and the reading may change.
Forecaster load_for(const Request& request) {
  const Forecaster saved = Forecaster::load(request.forecaster.value());
  for (const OptionInfo& info : all_options()) {
    if (!info.is_set(request.options) || info.group == OptionGroup::reading ||
        info.name == "threads" || info.name == "horizon")
      continue;
    Options given, trained;
    info.copy(request.options, given);
    info.copy(saved.options(), trained);
    if (recipe_text(given) != recipe_text(trained))
      fail<UsageError>(
          "{} was not trained with this {}; remove the flag, or remove --model to train anew",
          *request.forecaster, info.flag());
  }
  const option::Integer& horizon = request.options.horizon;
  return horizon ? saved.with_horizon(static_cast<int>(*horizon)) : saved;
}

void warn_of_unused_future(const Forecaster& forecaster, const Table& history, const Table& future,
                           const Context& context) {
  const std::vector<std::string> names = forecaster.unused_columns(history, future);
  if (names.empty()) return;
  context.warn(fmt::format(
      "{}: not used, since the forecaster was trained without; train a new one with --future",
      join_some(quote_each(names))));
}

}  // namespace

void run_forecast(const Request& request, Console& console) {
  const Context& context = console.context();
  // With --json and no other place for the table, it goes into the JSON.
  const std::optional<std::string> output =
      request.json ? request.output : request.output.value_or("-");
  if (!request.forecaster) check_forecast_options(request.options);
  check_paths({{"DATA", request.data},
               {"--future", request.future},
               {"--model", request.forecaster},
               {"--recipe", request.recipe}},
              {{"--output", output, Output::table},
               {"--save", request.save, Output::model},
               report_output(request),
               json_output(request)},
              context);
  std::optional<Forecaster> forecaster;
  Options options = request.options;
  if (request.forecaster) {
    forecaster = load_for(request);
    options.target = forecaster->options().target;
  }
  const Table history = read_table(request.data, options, context);
  options.target.clear();
  const std::optional<Table> future =
      request.future ? std::optional(read_table(*request.future, options, context)) : std::nullopt;
  const Table* known = future ? &*future : nullptr;

  ForecastReportOptions shown{{request.extras.interval, options.threads, request.extras.quantiles}};
  // Training and forecasting both read the history, and must not say the same things twice.
  std::set<std::string> said;
  Context once = context;
  once.on_notice = [&](const std::string& text) {
    if (said.insert(text).second) context.notice(text);
  };
  once.on_warning = [&](const std::string& text) {
    if (said.insert(text).second) context.warn(text);
  };
  if (!forecaster) {
    const TrainedForecaster trained = train_forecaster(history, request.options, once, known);
    forecaster = trained;
    shown.backtest_points = trained.backtest_points;
  }
  if (future) warn_of_unused_future(*forecaster, history, *future, context);
  const Forecast forecast = forecaster->predict(history, shown, once, known);
  shown.warnings = console.warnings();
  const std::string page = request.report ? forecast_report(*forecaster, history, shown,
                                                            {.cancel = context.cancel}, known)
                                          : "";
  context.throw_if_cancelled();
  console.erase_bar();

  // The table goes last, since a reader such as `head` may end the run by closing it.
  Forecasting result{*forecaster, forecast, console.warnings()};
  if (request.save)
    forecaster->save(result.files.emplace_back(WrittenFile{"model", *request.save}).path);
  if (request.report)
    write_file(result.files.emplace_back(WrittenFile{"report", *request.report}).path, page);
  if (output)
    write_forecast(forecast, result.files.emplace_back(WrittenFile{"forecast", *output}).path,
                   context);
  result.seconds = console.seconds();
  console.print_result(text_of(result, request),
                       std::ranges::any_of(result.files, is_standard_output, &WrittenFile::path));
}

}  // namespace tabmlp::cli
