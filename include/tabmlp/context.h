#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "tabmlp/error.h"

namespace tabmlp {

class Table;

using Clock = std::chrono::steady_clock;

inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// One point of a learning curve. What was not measured is NaN.
struct CurvePoint {
  double epoch = 0;
  double step = 0;
  double training_loss = kNoValue;
  double training_metric = kNoValue;
  double validation_loss = kNoValue;
  double validation_metric = kNoValue;
};

struct Progress {
  double fraction = 0;  // of the training work, 0 to 1
  std::string metric;
  int points = 0;     // curve points so far; it repeats while work goes on between two of them
  CurvePoint latest;  // the mean over members
};

// How a caller watches and stops long work. Callbacks run on the calling thread and may throw.
struct Context {
  std::function<void(const std::string&)> on_notice{};
  std::function<void(const Progress&)> on_progress{};  // several times a second
  const std::atomic<bool>* cancel = nullptr;
  std::optional<Clock::time_point> started{};  // when `time_limit` began, if before the call
  // Is offered each path first, to read other formats than delimited text.
  std::function<std::optional<Table>(const std::string& path)> read_other{};
  // Hears of whatever makes a result wrong or doubtful, with its remedy. If this is not set,
  // `on_notice` gets those texts too, after "warning: ".
  std::function<void(const std::string&)> on_warning{};
  // Is offered each path that `read_other` declines. Gives a workbook's sheet as UTF-8 CSV with its
  // text cells in quotes, so that titles, totals and notes are found as in any other file.
  std::function<std::optional<std::string>(const std::string& path)> read_sheet{};
  // Gives the bytes of a table as a file of the format "parquet", "arrow" or "arrows" (the stream).
  // If this is not set, outputs with such names are refused.
  std::function<std::string(const Table& table, const std::string& format)> encode_table{};

  void notice(const std::string& text) const {
    if (on_notice) on_notice(text);
  }
  void warn(const std::string& text) const {
    on_warning ? on_warning(text) : notice("warning: " + text);
  }
  [[nodiscard]] bool cancelled() const { return cancel != nullptr && cancel->load(); }
  void throw_if_cancelled() const {
    if (cancelled()) throw Interrupted();
  }
};

}  // namespace tabmlp
