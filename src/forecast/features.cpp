#include "forecast/features.h"

#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "forecast/known_effects.h"
#include "forecast/outliers.h"
#include "forecast/past.h"

namespace tabmlp {
namespace {

constexpr int kMonthsRead = 5;

// One row of features. All rows of a table add the same names in the same order.
struct Row {
  struct Feature {
    const char* name;
    double value;
    std::optional<std::size_t> known{};  // The known column that it comes from.
    bool categorical = false;
  };

  void add(const char* name, double value) { features.push_back({name, value}); }
  // Adds a difference of two values of the series. One that is unknown counts as none.
  void add_change(const char* name, double change) {
    add(name, std::isnan(change) || smoothed.scale == 0
                  ? 0
                  : std::clamp(change / smoothed.scale, -kLargestScaled, kLargestScaled));
  }
  void add_value(const char* name, double value) { add_change(name, value - smoothed.forecast); }

  Smoothed smoothed{};
  std::vector<Feature> features{};
};

void add_smoothers(Row& row) {
  constexpr std::array<const char*, kSmootherGroups> kNames = {
      "unseasonal", "inner season", "flat", "trending", "slow", "quick"};
  for (std::size_t group = 0; group < kSmootherGroups; ++group)
    row.add_value(kNames.at(group), row.smoothed.groups.at(group));
  row.add_value("zero", 0);
  row.add("forecast over level",
          row.smoothed.level > 0 ? row.smoothed.forecast / row.smoothed.level : 0);
}

// `spiky` has the outliers that `past` lacks, since those that recur each year are holidays.
void add_past(Row& row, const Past& past, const Past& spiky, Lead lead, const Seasons& seasons) {
  const int season = seasons.main;
  const std::int64_t now = lead.origin;
  const std::int64_t last = lead.same_place(season);
  row.add_value("latest", past[now]);
  row.add_value("mean of 4", past.mean(now, 4));
  row.add_value("mean of a season", past.mean(now, std::max(season, 12)));
  row.add_value("mean of 4 seasons", past.mean(now, 4L * std::max(season, 12)));
  row.add_value("median of 3 seasons", past.median(last, season, 3));
  row.add_value("median of 9 seasons", past.median(last, season, 9));
  row.add_change("latest surprise", past[now] - past.median(now - season, season, 3));
  row.add_change("surprise before", past[now - 1] - past.median(now - 1 - season, season, 3));
  if (season == 1) {
    row.add_value("second latest", past[now - 1]);
    row.add_value("third latest", past[now - 2]);
    return;
  }
  row.add_value("a season before", past[last]);
  row.add_value("two seasons before", past[last - season]);
  row.add_value("a season and a step before", past[last - 1]);
  row.add_value("a season less a step before", past[last + 1]);
  row.add_change("growth of 4", past.mean(now, 4) - past.mean(now - season, 4));
  row.add_change("growth of a season", past.mean(now, season) - past.mean(now - season, season));
  if (const int inner = seasons.inner; inner > 1) {
    const std::int64_t recent = lead.same_place(inner);
    row.add_value("an inner season before", past[recent]);
    row.add_value("median of inner seasons", past.median(recent, inner, 7));
    row.add_change("surprise an inner season before",
                   past[recent] - past.median(recent - season, season, 3));
    row.add_change("growth of an inner season",
                   past.mean(now, inner) - past.mean(now - season, inner));
  }
  if (const int outer = seasons.outer; outer > 1) {
    const std::int64_t then = lead.same_place(outer);
    const std::int64_t origin_then = then - lead.step;
    row.add_change("surprise an outer season before",
                   spiky[then] - past.median(then + 2L * season, season, 5));
    row.add_change("change an outer season before",
                   past.mean(then + season / 2, season) - past.mean(origin_then, 2L * season));
    row.add_change(
        "slow change an outer season before",
        past.mean(then + 2L * season, 4L * season) - past.mean(origin_then, 4L * season));
    row.add_change("surprise a season and an outer season before",
                   past[last - outer] - past.median(last - outer + 2L * season, season, 5));
  }
}

// Paydays and billing days recur by the day of the month, which is no fixed number of steps.
void add_months_before(Row& row, const Past& spiky, double time, const Series& series,
                       const Timeline& timeline, int season) {
  const Timeline months{Timeline::Unit::month};
  const Anchor day = months.anchor_of({&time, 1});
  const std::int64_t month = months.period_of(time, day).value();
  std::vector<double> surprises;
  for (std::int64_t back = 1; back <= kMonthsRead; ++back) {
    const std::optional<std::int64_t> period =
        timeline.period_of(months.time_of(month - back, day), series.anchor);
    const std::int64_t then = period ? *period - series.first : -1;
    surprises.push_back(spiky[then] - spiky.median(then + 2L * season, season, 5));
  }
  row.add_change("surprise in earlier months", median_of(surprises));
}

void add_calendar(Row& row, std::int64_t period, double time, const Timeline& timeline,
                  const FeaturePlan& plan, const Seasons& seasons) {
  if (const int season = seasons.inner > 1 ? seasons.inner : seasons.main; plan.places_in_season)
    row.add("place in the season", static_cast<double>((period % season + season) % season));
  if (seasons.main > 1 && !timeline.open_days.empty())
    row.features.push_back(
        {.name = "weekday", .value = static_cast<double>(weekday_of(time)), .categorical = true});
  if (plan.days_of_month) row.add("day of the month", day_of_month(time));
  if (plan.days_of_year) {
    const double years = time / kSecondsPerYear;
    row.add("time of year", years - std::floor(years));
  }
}

// The smoothers have absorbed some of what a known column did lately, so it matters how the
// target's value differs from its recent ones.
void add_known(Row& row, std::size_t column, const Past& past, Lead lead, const Seasons& seasons,
               double value) {
  const int season = seasons.main;
  const auto add = [&](const char* name, double before) {
    row.features.push_back({name, std::isnan(value - before) ? 0 : value - before, column});
  };
  const std::int64_t last = lead.same_place(season);
  add("over its latest", past[lead.origin]);
  add("over its recent mean", past.mean(lead.origin, 6));
  add("over its long mean", past.mean(lead.origin, std::max(40, 2 * season)));
  if (season == 1) return;
  add("over a season before", past[last]);
  add("over two seasons before", past[last - season]);
}

// Calls `use` with the index, the features and the smoothed forecast of each of a series' leads, in
// order.
template <class Use>
void describe(const History& history, const HistoryFormat& format, const FeaturePlan& plan,
              int horizon, const Leads& request, const Use& use) {
  const Series& series = *request.series;
  const std::vector<Lead>& leads = request.leads;
  const Seasons seasons(plan.seasons);
  const std::vector<std::vector<double>> signals = signals_of(series, history, format, plan);
  const KnownEffects effects = estimate_effects(series.values, signals, leads, seasons.main);
  const std::vector<double> cleaned = without_outliers(effects.baseline, seasons.main);
  const std::vector<Smoothed> smoothed = smooth(cleaned, leads, seasons, horizon);
  const std::int64_t reach = 50 + 5L * seasons.main + seasons.outer + horizon;
  Past past(cleaned, leads.front().origin, leads.back().origin, reach);
  Past spiky(effects.baseline, leads.front().origin, leads.back().origin, reach);
  std::vector<Past> known;
  known.reserve(signals.size());
  for (const std::vector<double>& signal : signals)
    known.emplace_back(signal, leads.front().origin, leads.back().origin, reach);

  Row row;
  for (std::size_t i = 0; i < leads.size(); ++i) {
    const Lead lead = leads[i];
    row.smoothed = smoothed[i];
    row.features.clear();
    row.add("step", lead.step);
    add_smoothers(row);
    past.origin = spiky.origin = lead.origin;
    add_past(row, past, spiky, lead, seasons);
    const std::int64_t period = series.first + lead.target();
    const double time = format.timeline.time_of(period, series.anchor);
    add_calendar(row, period, time, format.timeline, plan, seasons);
    if (plan.days_of_month)
      add_months_before(row, spiky, time, series, format.timeline, seasons.main);
    for (std::size_t j = 0; j < known.size(); ++j) {
      row.features.push_back({"itself", series.known[j][lead.target()], j,
                              format.known()[j].type == ColumnType::categorical});
      known[j].origin = lead.origin;
      add_known(row, j, known[j], lead, seasons, signals[j][lead.target()]);
    }
    const Effect& effect = effects.by_lead[i];
    if (!known.empty()) row.add_value("linear effect", effect.apply(smoothed[i].forecast));
    use(i, row.features,
        Smoothed{effect.apply(smoothed[i].forecast), effect.factor * smoothed[i].scale,
                 std::abs(effect.apply(smoothed[i].level)), smoothed[i].tried});
  }
}

}  // namespace

FeatureRows make_features(const History& history, const HistoryFormat& format,
                          const FeaturePlan& plan, int horizon, std::span<const Leads> requests,
                          int threads, const Context& context) {
  std::vector<std::size_t> starts = {0};
  for (const Leads& request : requests) starts.push_back(starts.back() + request.leads.size());
  std::vector<Row::Feature> features;
  const Leads example{requests[0].series, {{0, requests[0].leads[0].step}}};
  describe(history, format, plan, horizon, example,
           [&](std::size_t /*lead*/, const std::vector<Row::Feature>& row,
               const Smoothed& /*smoothed*/) { features = row; });

  FeatureRows rows{std::vector<Smoothed>(starts.back()), {}, {}, {}};
  std::vector<std::vector<double>> values(features.size(), std::vector<double>(starts.back()));
  ThreadPool(threads).run(requests.size(), [&](std::size_t request, int /*thread*/) {
    context.throw_if_cancelled();
    describe(history, format, plan, horizon, requests[request],
             [&](std::size_t lead, const std::vector<Row::Feature>& row, const Smoothed& smoothed) {
               rows.smoothed[starts[request] + lead] = smoothed;
               for (std::size_t j = 0; j < values.size(); ++j)
                 values[j][starts[request] + lead] = row[j].value;
             });
  });

  for (std::size_t j = 0; j < features.size(); ++j) {
    const auto& [name, example_value, known, categorical] = features[j];
    const std::string title = known ? fmt::format("known {}: {}", *known + 1, name) : name;
    (categorical ? rows.categorical : rows.numeric).push_back(title);
    if (!known || !categorical) {
      rows.columns.emplace_back(title, std::move(values[j]));
      continue;
    }
    std::vector<std::string> texts;
    for (const double code : values[j]) texts.push_back(history.level(*known, code));
    rows.columns.emplace_back(title, texts);
  }
  return rows;
}

}  // namespace tabmlp
