#include "validation/drift.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/display.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "schema/rows.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr std::size_t kRowsForRange = 5000;
constexpr double kTrimmedShare = 0.005;  // at each end, so that one outlier hides no drift
constexpr std::size_t kFewestRowsForDrift = 20;
constexpr double kDriftingShare = 0.25;

bool is_whole(double value) { return value == std::floor(value); }

void profile_numbers(ColumnProfile& profile, const Values& column, RowSpan sample, bool is_time) {
  std::vector<double> values;
  for (const std::uint32_t row : sample) {
    if (!is_missing(column, row)) values.push_back(column.numbers[row]);
  }
  if (values.empty()) return;
  profile.counter = is_time || std::ranges::is_sorted(values) ? Counter::rising
                    : std::ranges::all_of(values, is_whole)   ? Counter::whole_numbers
                                                              : Counter::no;
  const auto trimmed =
      static_cast<std::ptrdiff_t>(kTrimmedShare * static_cast<double>(values.size()));
  std::ranges::nth_element(values, values.begin() + trimmed);
  profile.low = values[trimmed];
  std::ranges::nth_element(values, values.end() - 1 - trimmed);
  profile.high = values.end()[-1 - trimmed];
}

// A level that two rows hold at most stands for those that new rows will bring (Good and Turing).
double unknown_share(const ColumnSchema& schema, const Values& column, RowSpan rows) {
  auto unknown = static_cast<std::size_t>(
      std::ranges::count_if(rows, [&](auto row) { return is_missing(column, row); }));
  if (schema.type == ColumnType::categorical) {
    const std::vector<std::size_t> counts = count_levels(column, rows);
    for (const std::size_t count : std::span(counts).subspan(1))
      unknown += count <= kFewestRowsToStore ? count : 0;
  }
  return static_cast<double>(unknown) / static_cast<double>(rows.size());
}

// Whether so many of the rows are unknown that neither chance nor a slow change explains it.
bool is_mostly_unknown(const ColumnProfile& profile, std::size_t unknown, std::size_t rows) {
  const double share = static_cast<double>(unknown) / static_cast<double>(rows);
  const double usual = profile.unknown_share;
  if (unknown == rows) return std::pow(usual, rows) < 0.001;
  return rows >= kFewestRowsForDrift && share - usual > 0.5;
}

bool counts_on(const ColumnProfile& profile, double least) {
  const double width = profile.high - profile.low;
  switch (profile.counter) {
    case Counter::no: break;
    case Counter::whole_numbers: return std::abs(least - profile.high) <= 1 + width / 20;
    case Counter::rising: return least >= profile.low + width / 2;
  }
  return false;
}

}  // namespace

std::vector<ColumnProfile> profile_columns(const Schema& schema, const Encoder& encoder,
                                           std::span<const Values> features, RowSpan rows,
                                           const Options& options, ThreadPool& pool) {
  std::vector<bool> used(features.size());
  for (const NumericEncoder& code : encoder.numerics) used[code.source] = true;
  for (const CategoryEncoder& code : encoder.categories) used[code.source] = true;
  for (const TextEncoder& code : encoder.texts) used[code.source] = true;
  const auto columns = schema.with_role(Role::feature);
  const ColumnSchema* time = options.time ? &schema.column(*options.time) : nullptr;
  const auto sample = sample_rows(rows, kRowsForRange);
  std::vector<ColumnProfile> profiles(features.size());
  pool.run(features.size(), [&](std::size_t column, int /*thread*/) {
    if (!used[column]) return;
    profiles[column].unknown_share = unknown_share(*columns[column], features[column], rows);
    if (columns[column]->type == ColumnType::numeric)
      profile_numbers(profiles[column], features[column], sample, columns[column] == time);
  });
  return profiles;
}

std::vector<ColumnProfile> approximate_profiles(const Encoder& encoder, const Schema& schema) {
  // How often a column had gaps is not known, only whether it had any.
  constexpr double kWithMissing = 0.999;
  constexpr double kWithoutMissing = 0.1;
  const auto columns = schema.with_role(Role::feature);
  std::vector<ColumnProfile> profiles(columns.size());
  for (const CategoryEncoder& code : encoder.categories) {
    profiles[code.source].unknown_share = code.level_of("") >= 0 ? kWithMissing : kWithoutMissing;
  }
  for (const NumericEncoder& code : encoder.numerics) {
    if (code.date_part != DatePart::value) continue;
    ColumnProfile& profile = profiles[code.source];
    profile.unknown_share = code.flags_missing ? kWithMissing : kWithoutMissing;
    if (code.quantiles.empty() || columns[code.source]->type != ColumnType::numeric) continue;
    profile.low = code.quantiles.front();
    profile.high = code.quantiles.back();
    if (std::ranges::all_of(code.quantiles, is_whole)) profile.counter = Counter::whole_numbers;
  }
  return profiles;
}

void DriftMonitor::add(std::span<const Values> features) {
  rows_ += features.front().rows();
  for (std::size_t column = 0; column < features.size(); ++column) {
    const ColumnProfile& profile = profiles_[column];
    const double margin = profile.high / 2 - profile.low / 2;
    Counts counts = counts_[column];
    counts.missing_count += std::ranges::count(features[column].codes, -1);
    for (const double value : features[column].numbers) {
      counts.missing_count += std::isnan(value) ? 1 : 0;
      counts.far += value < profile.low - margin || value > profile.high + margin ? 1 : 0;
      counts.least = std::min(counts.least, value);
      counts.greatest = std::max(counts.greatest, value);
    }
    counts_[column] = counts;
  }
}

void DriftMonitor::report(const Schema& schema, std::span<const EncodingCounts> encoding_counts,
                          const Context& context) const {
  std::vector<std::string> missing, unseen, far;
  const auto columns = schema.with_role(Role::feature);
  for (std::size_t column = 0; rows_ > 0 && column < columns.size(); ++column) {
    const ColumnProfile& profile = profiles_[column];
    const Counts& counts = counts_[column];
    const std::size_t unknown = counts.missing_count + encoding_counts[column].unseen;
    if (is_mostly_unknown(profile, unknown, rows_)) {
      (2 * counts.missing_count >= unknown ? missing : unseen)
          .push_back(fmt::format("{} ({} of {})", quote(columns[column]->name), unknown,
                                 counted(rows_, "row")));
    }
    const std::size_t numbers = rows_ - counts.missing_count;
    if (numbers >= kFewestRowsForDrift &&
        static_cast<double>(counts.far) >= kDriftingShare * static_cast<double>(numbers) &&
        !counts_on(profile, counts.least)) {
      far.push_back(fmt::format("{} ({} to {}, where training had {} to {})",
                                quote(columns[column]->name), number_text(counts.least),
                                number_text(counts.greatest), number_text(profile.low),
                                number_text(profile.high)));
    }
  }
  const auto warn = [&](const std::vector<std::string>& named, std::string_view what,
                        std::string_view remedy) {
    if (!named.empty())
      context.warn(fmt::format("{} in {}, so these predictions may be wrong; {}", what,
                               join_some(named), remedy));
  };
  warn(missing, "values are missing or unreadable far more often than in training",
       "fill them in, written as they were then");
  warn(unseen, "levels are unseen in training",
       "spell them as they were then, or train on rows that have them");
  warn(far, "many values lie far outside the training range",
       "check the units, or train on rows like these");
}

void fields(Archive& archive, ColumnProfile& profile) {
  archive("unknown_share", profile.unknown_share);
  archive("low", profile.low);
  archive("high", profile.high);
  archive("counter", profile.counter);
}

}  // namespace tabmlp
