#include "table/skipped_rows.h"

#include <utility>

#include "base/fail.h"
#include "base/strings.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostExamples = 3;

}  // namespace

SkippedRows::SkippedRows(std::string source, std::string_view unit, const Options& options,
                         bool predicting)
    : source_(std::move(source)),
      unit_(unit),
      skip_(options.skip_bad_rows.value_or(false)),
      predicting_(predicting) {}

void SkippedRows::reject(std::size_t place, const std::string& reason, bool is_data) {
  const bool may_skip = !(predicting_ && is_data);
  if (!may_skip || !skip_) {
    fail("{}, {} {}: {}; mend or remove it{}", source_, unit_, place, reason,
         may_skip ? ", or pass --skip-bad-rows" : " (every row must get a prediction)");
  }
  add(is_data ? damaged_ : not_data_, place, reason);
}

void SkippedRows::add(Kind& kind, std::size_t place, const std::string& reason) const {
  if (kind.count++ == 0) kind.first_place = place;
  if (kind.count > kMostExamples) return;
  kind.examples.push_back(
      fmt::format("{} {}{}{}", unit_, place, reason.empty() ? "" : ": ", reason));
}

void SkippedRows::add_notes(std::size_t place, std::size_t count, std::string_view first) {
  notes_ = fmt::format("{}: skipped {} below the table, from {} {}, starting {}", source_,
                       counted(count, "note"), unit_, place, quote(first));
}

std::string SkippedRows::describe(const Kind& kind, std::string_view noun) const {
  return fmt::format("{}: skipped {} ({}{})", source_, counted(kind.count, noun),
                     join(kind.examples, "; "), kind.count > kMostExamples ? "; ..." : "");
}

void SkippedRows::report(const Context& context, std::size_t last_row) const {
  if (headers_.count > 0) context.notice(describe(headers_, "repeated header or title row"));
  // Skipping an empty row shifts the later predictions, which deserves a warning. That is not so
  // after the last row, or between joined tables, where it is only spacing.
  if (empty_.count > 0 && predicting_ && headers_.count == 0 && empty_.first_place < last_row) {
    context.warn(describe(empty_, "empty row") +
                 ", so later predictions move up; to predict such a row, write NA in one cell");
  } else if (empty_.count > 0) {
    context.notice(describe(empty_, "empty row"));
  }
  if (!notes_.empty()) context.notice(notes_);
  if (not_data_.count > 0) context.notice(describe(not_data_, "row"));
  if (damaged_.count > 0) {
    context.warn(describe(damaged_, "bad row") + "; mend such rows to have their data used");
  }
}

}  // namespace tabmlp
