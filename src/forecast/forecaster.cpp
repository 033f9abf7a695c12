// What a Forecaster tells of itself, and its file. The quoted names in each fields() are the
// format.

#include "base/files.h"
#include "base/formats.h"
#include "forecast/parts.h"
#include "metrics/metric.h"
#include "options/recipe.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr int kFormatVersion = 1;

void archive_parts(Archive& archive, ForecasterParts& parts) {
  std::string recipe = recipe_text(parts.options);
  archive("recipe", recipe);
  archive("format", parts.format);
  archive("model", parts.model);
  archive("share", parts.share);
  archive("errors", parts.errors);
  archive("cuts", parts.backtest.cuts);
  archive("points", parts.backtest.points);
  archive("backtest", parts.backtest.scores);
  archive("seasonal_naive", parts.backtest.seasonal_naive);
  if (!archive.loading()) return;
  parts.options = parse_recipe(recipe, "its recipe");
  check_forecast_options(parts.options);
  archive.require(parts.model.plan.usual_levels.size() == parts.format.known().size(),
                  "usual_levels");
}

Forecaster load_from(std::string_view bytes, std::string_view source) {
  auto parts = std::make_shared<ForecasterParts>();
  try {
    Archive::load(bytes, "forecaster", kFormatVersion,
                  [&](Archive& archive) { archive_parts(archive, *parts); });
  } catch (const Error& error) {
    fail("cannot load {}: {}", source, error.what());
  }
  return Forecaster(std::move(parts));
}

}  // namespace

Forecaster Forecaster::from_bytes(std::string_view bytes) {
  return load_from(bytes, "the forecaster");
}
Forecaster Forecaster::load(const std::string& path) { return load_from(read_file(path), path); }

std::string Forecaster::to_bytes() const {
  ForecasterParts copy = *parts_;
  return Archive::save("forecaster", kFormatVersion,
                       [&](Archive& archive) { archive_parts(archive, copy); });
}

void Forecaster::save(const std::string& path) const {
  check_output_name(path, Output::model);
  write_file(path, to_bytes());
}

Forecaster Forecaster::with_horizon(int steps) const {
  if (steps < 1 || steps > parts_->model.horizon)
    fail<UsageError>(
        "--horizon must be from 1 to the {} steps that the forecaster was trained for; train a new "
        "one for {}",
        parts_->model.horizon, steps);
  auto parts = std::make_shared<ForecasterParts>(*parts_);
  parts->options.horizon = steps;
  return Forecaster(std::move(parts));
}

const Options& Forecaster::options() const { return parts_->options; }
std::string Forecaster::step() const { return parts_->format.timeline.description(); }
const std::vector<int>& Forecaster::seasons() const { return parts_->model.plan.seasons; }
const Backtest& Forecaster::backtest() const { return parts_->backtest; }

std::vector<std::string> Forecaster::known_columns() const { return parts_->format.known_names(); }

std::vector<std::string> Forecaster::unused_columns(const Table& history,
                                                    const Table& future) const {
  std::vector<std::string> names = known_in_advance(history, future, parts_->options);
  for (const std::vector<std::string>& seen : {known_columns(), parts_->format.unusable}) {
    for (const std::string& name : seen) {
      if (const Column* column = history.find(name)) std::erase(names, column->name());
    }
  }
  return names;
}

std::string describe_method(const ForecasterParts& parts) {
  const std::vector<int>& seasons = parts.model.plan.seasons;
  std::string lengths;
  for (const int steps : seasons)
    lengths += (lengths.empty()           ? ""
                : steps == seasons.back() ? " and "
                                          : ", ") +
               std::to_string(steps);
  std::string text = fmt::format(
      "The step is {}, with {}. ", parts.format.timeline.description(),
      lengths.empty()
          ? "no season"
          : fmt::format("{} of {} steps", seasons.size() == 1 ? "a season" : "seasons", lengths));
  const std::vector<std::string> known = quote_each(parts.format.known_names());
  if (!parts.model.network)
    return text + "With so little to learn from, exponential smoothing forecasts alone.";
  if (!known.empty()) text += fmt::format("Known in advance: {}. ", join_some(known));
  return text + fmt::format("The blend is {:.0f}% networks and {:.0f}% exponential smoothing.",
                            100 * parts.share, 100 * (1 - parts.share));
}

}  // namespace tabmlp
