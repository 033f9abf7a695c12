#include "forecast/point_model.h"

#include <algorithm>
#include <cmath>

#include "base/machine.h"
#include "base/matrix.h"
#include "base/statistics.h"
#include "tabmlp/train.h"

namespace tabmlp {
namespace {

// Rows that forecast the same value are much alike, so more of them would add time and little else.
constexpr double kTrainingRows = 16'000;
constexpr int kMostRowsPerValue = 6;
constexpr std::size_t kFewestTrainingRows = 100;
// Smoothing takes time for every period that it passes. A larger history is therefore sampled, by
// series and by taking the latest periods of each.
constexpr std::size_t kMostPeriods = 150'000;
constexpr std::size_t kBlocks = 20;
constexpr std::size_t kFewestBlocks = 5;
constexpr std::size_t kRowsAtOnce = 50'000;

// The periods of one series that training rows may forecast.
struct Stretch {
  const Series* series;
  std::int64_t first, end;  // Indices into its values.
};

std::vector<Stretch> training_stretches(const History& history, std::int64_t cut,
                                        const Seasons& seasons, std::uint64_t seed) {
  std::vector<Stretch> stretches;
  std::size_t periods = 0;
  const std::int64_t longest = std::max<std::int64_t>(kMostPeriods / 5, 10L * seasons.main);
  for (const Series& series : history.series) {
    const auto end = std::ssize(values_before(series, cut));
    // The first season has no earlier one, so it teaches nothing about a series that has.
    const std::int64_t first = std::max(
        {std::int64_t{3}, end - longest, std::min<std::int64_t>(seasons.main + 1, end / 2)});
    if (first >= end) continue;
    stretches.push_back({&series, first, end});
    periods += end - first;
  }
  if (periods <= kMostPeriods) return stretches;
  return take_rows(stretches, sample_rows(all_rows(stretches.size()),
                                          1 + stretches.size() * kMostPeriods / periods, seed));
}

// Draws a few steps for each value to forecast, spread evenly over the horizon.
std::vector<Leads> draw_leads(std::span<const Stretch> stretches, int horizon, std::uint64_t seed) {
  double periods = 0;
  for (const Stretch& stretch : stretches)
    periods += static_cast<double>(stretch.end - stretch.first);
  Random random(seed);
  std::vector<Leads> requests;
  for (const Stretch& stretch : stretches) {
    Leads request{stretch.series};
    for (std::int64_t target = stretch.first; target < stretch.end; ++target) {
      if (std::isnan(stretch.series->values[target])) continue;
      const auto steps =
          static_cast<int>(std::min<std::int64_t>(horizon, target - stretch.first + 1));
      const int count = std::min(
          {steps, kMostRowsPerValue, static_cast<int>(kTrainingRows / periods + random.uniform())});
      const double shift = random.uniform();
      for (int i = 0; i < count; ++i) {
        const int step = 1 + static_cast<int>((i + shift) * steps / count);
        request.leads.push_back({target - step, step});
      }
    }
    std::ranges::stable_sort(request.leads, {}, &Lead::origin);
    if (!request.leads.empty()) requests.push_back(std::move(request));
  }
  return requests;
}

// Rows that forecast the same stretch of time share their errors, so folds hold out whole blocks of
// time. Returns each row's block, or nothing if the usable rows span too few.
std::vector<double> blocks_of(std::vector<double> periods, RowSpan usable) {
  std::vector<double> distinct = take_rows(periods, usable);
  sort_unique(distinct);
  if (distinct.size() < kFewestBlocks) return {};
  for (double& period : periods) {
    const std::size_t rank = std::ranges::lower_bound(distinct, period) - distinct.begin();
    const std::size_t block = rank * kBlocks / distinct.size();
    period = static_cast<double>(block);
  }
  return periods;
}

// Learns the smoothers' errors. Returns nothing if too few rows have one, as when all series are
// constant.
std::optional<Model> fit_network(FeatureRows rows, std::span<const Leads> requests, bool has_known,
                                 const Options& given, const Context& context) {
  std::vector<double> errors, weights, periods;
  Rows usable;
  for (const Leads& request : requests) {
    for (const Lead lead : request.leads) {
      const Smoothed& smoothed = rows.smoothed[errors.size()];
      const double error =
          (request.series->values[lead.target()] - smoothed.forecast) / smoothed.scale;
      if (std::isfinite(error)) usable.push_back(errors.size());
      errors.push_back(std::isfinite(error) ? std::clamp(error, -kLargestScaled, kLargestScaled)
                                            : kNoValue);
      // Larger series add more to the mean error, but smaller ones have as much to teach.
      weights.push_back(std::isfinite(error) ? std::sqrt(smoothed.scale) : 0);
      periods.push_back(static_cast<double>(request.series->first + lead.target()));
    }
  }
  if (usable.size() < kFewestTrainingRows) return std::nullopt;
  const double heaviest = std::ranges::max(weights);
  for (double& weight : weights) weight /= heaviest;

  // The errors are mostly noise, so the networks are small and their training is short.
  Options options{.target = "error",
                  .weight = "weight",
                  .numeric = rows.numeric,
                  .categorical = rows.categorical,
                  .task = "regression",
                  .preset = "fast",
                  .hidden = {{32, 32}},
                  .dropout = 0.15,
                  .loss = "mae",
                  .lr_scale = 0.5,
                  .epochs = 4,
                  .seed = given.seed,
                  .threads = given.threads};
  // Known columns do explain much, often on rare days, and that takes longer to learn.
  if (has_known) options = merge(options, {.dropout = 0.05, .lr_scale = 1, .epochs = 10});
  rows.columns.emplace_back("error", std::move(errors));
  rows.columns.emplace_back("weight", std::move(weights));
  if (std::vector<double> blocks = blocks_of(std::move(periods), usable); !blocks.empty()) {
    rows.columns.emplace_back("block", std::move(blocks));
    options.group = "block";
  }
  // Its notices and warnings would be about a table that the user never sees.
  return train(Table(std::move(rows.columns), "the table of features"), options,
               {.on_progress = context.on_progress, .cancel = context.cancel});
}

}  // namespace

std::vector<PointForecast> PointModel::forecast(const History& history, const HistoryFormat& format,
                                                std::span<const Leads> requests, int threads,
                                                const Context& context) const {
  std::vector<PointForecast> forecasts;
  while (!requests.empty()) {
    std::size_t count = 0;
    for (std::size_t leads = 0; count < requests.size() && leads < kRowsAtOnce; ++count)
      leads += requests[count].leads.size();
    FeatureRows rows =
        make_features(history, format, plan, horizon, requests.first(count), threads, context);
    const std::vector<double> errors =
        network ? network
                      ->predict(Table(std::move(rows.columns)), {.threads = threads},
                                {.cancel = context.cancel})
                      .values
                : std::vector<double>(rows.smoothed.size());
    std::size_t row = 0;
    for (const Leads& request : requests.first(count)) {
      const std::int64_t negative_from = first_negative(request.series->values);
      for (const Lead lead : request.leads) {
        const Smoothed& smoothed = rows.smoothed[row];
        forecasts.push_back({smoothed.forecast, errors[row++] * smoothed.scale, smoothed.scale,
                             smoothed.level, smoothed.tried,
                             lead.origin < negative_from ? 0 : -HUGE_VAL});
      }
    }
    requests = requests.subspan(count);
  }
  return forecasts;
}

PointModel fit_point_model(const History& history, const HistoryFormat& format, std::int64_t cut,
                           const Options& options, const Context& context) {
  PointModel model{plan_features(history, format, cut, options.season),
                   static_cast<int>(options.horizon.value())};
  const auto seed = static_cast<std::uint64_t>(options.seed.value_or(0));
  const std::vector<Leads> requests = draw_leads(
      training_stretches(history, cut, Seasons(model.plan.seasons), seed), model.horizon, seed);
  if (requests.empty()) return model;
  model.network = fit_network(make_features(history, format, model.plan, model.horizon, requests,
                                            threads_or_default(options.threads), context),
                              requests, !format.known().empty(), options, context);
  return model;
}

void fields(Archive& archive, PointModel& model) {
  archive("features", model.plan);
  archive("horizon", model.horizon);
  archive.require(model.horizon > 0, "horizon");
  // The network is a whole model file, so that it goes through that format's migrations.
  const std::string saved = model.network ? model.network->to_bytes() : "";
  std::vector<std::uint8_t> bytes(saved.begin(), saved.end());
  archive("network", bytes);
  if (!archive.loading() || bytes.empty()) return;
  model.network = Model::from_bytes(std::string(bytes.begin(), bytes.end()));
  archive.require(!model.network->is_classifier(), "network");
}

}  // namespace tabmlp
