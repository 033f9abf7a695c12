#pragma once

#include <optional>
#include <span>
#include <vector>

#include "forecast/features.h"
#include "tabmlp/model.h"

// The model behind a point forecast: exponential smoothing, and a network that corrects it.
namespace tabmlp {

struct PointForecast {
  double smoothed = 0;                     // The smoothers' forecast.
  double correction = 0;                   // What the network would add to it.
  double scale = 0, level = 0, tried = 0;  // As in Smoothed.
  double floor = 0;  // It is 0 if the series has had no negative value, and else minus infinity.

  // `share` is the network's weight in the blend.
  [[nodiscard]] double blend(double share) const {
    return std::max(floor, smoothed + share * correction);
  }
};

struct PointModel {
  FeaturePlan plan{};
  int horizon = 1;                 // The one that it was trained for.
  std::optional<Model> network{};  // There is none if the history was too short to train one.

  // Gives one forecast for each lead, in order.
  [[nodiscard]] std::vector<PointForecast> forecast(const History& history,
                                                    const HistoryFormat& format,
                                                    std::span<const Leads> requests, int threads,
                                                    const Context& context) const;
};

// Learns from the periods before `cut`, and from nothing later.
PointModel fit_point_model(const History& history, const HistoryFormat& format, std::int64_t cut,
                           const Options& options, const Context& context);

void fields(Archive& archive, PointModel& model);

}  // namespace tabmlp
