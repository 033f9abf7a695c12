#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "tabmlp/error.h"

// Lets a caller receive messages and progress from a long call, cancel it, and add file formats.
namespace tabmlp {

class Table;

using Clock = std::chrono::steady_clock;

// Marks a value that is missing or was not measured.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// One point of a learning curve. A value that was not measured is NaN.
struct CurvePoint {
  double epoch = 0;
  double step = 0;
  double training_loss = kNoValue;
  double training_metric = kNoValue;
  double validation_loss = kNoValue;
  double validation_metric = kNoValue;
};

struct Progress {
  double fraction = 0;  // how much of the training is done, from 0 to 1
  std::string metric;
  // The number of curve points so far. Progress is also reported between points, so a change in
  // this number shows that `latest` is new.
  int points = 0;
  CurvePoint latest;  // averaged over the networks in training
};

// Every field is optional. Callbacks run on the calling thread, and may throw to abort the call.
struct Context {
  // Receives information, such as how a file was read.
  std::function<void(const std::string&)> on_notice{};
  std::function<void(const Progress&)> on_progress{};  // It is called several times a second.
  const std::atomic<bool>* cancel = nullptr;  // Once it is true, the call throws Interrupted.
  // The moment from which `time_limit` counts, if that is earlier than the call.
  std::optional<Clock::time_point> started{};
  // Adds input formats besides delimited text. It is tried first for each path, and returns nothing
  // if the file is not in a format that it reads.
  std::function<std::optional<Table>(const std::string& path)> read_other{};
  // Receives warnings: anything that makes a result wrong or doubtful, with its remedy. If this is
  // not set, they go to `on_notice` with the prefix "warning: ".
  std::function<void(const std::string&)> on_warning{};
  // Adds spreadsheets as inputs, and is tried for each path that `read_other` declines. It returns
  // a sheet as UTF-8 CSV with its text cells in quotes, so that titles, totals and notes are
  // detected as in any other file.
  std::function<std::optional<std::string>(const std::string& path)> read_sheet{};
  // Adds output formats. It returns a table as the bytes of a file in the format "parquet", "arrow"
  // or "arrows" (the Arrow stream format). If this is not set, such outputs are refused.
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
