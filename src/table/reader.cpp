#include "table/reader.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/buffer.h"
#include "base/fail.h"
#include "base/machine.h"
#include "base/thread_pool.h"
#include "table/block.h"
#include "table/foreign.h"
#include "table/input.h"
#include "table/layout.h"
#include "table/notes.h"
#include "table/origin.h"
#include "table/skipped_rows.h"
#include "table/totals.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// A block this small stays in a core's cache together with its cells.
constexpr std::size_t kBlockBytes = 1 << 18;
constexpr std::size_t kLookAhead = 1 << 16;
constexpr std::size_t kChunkBytes = 1 << 22;
constexpr std::size_t kLongestRecord = 1 << 24;
constexpr std::size_t kMostRows = std::numeric_limits<std::int32_t>::max();
constexpr double kSurelyFits = 1 << 26;  // bytes; below this, the free memory is not checked

Origin origin_of(std::string source, const Options& options) {
  if (options.decimal && options.decimal != "." && options.decimal != ",") {
    fail<UsageError>("--decimal takes '.' or ',', not {}", quote(*options.decimal));
  }
  return {.source = std::move(source),
          .decimal = options.decimal ? options.decimal->front() : '\0',
          .date_format = options.date_format.value_or(""),
          .na_values = options.na_values};
}

void remove_last_row(std::vector<Column>& columns) {
  for (Column& column : columns) {
    Cells shorter = column.cells();
    shorter.pop();
    column = Column(column.name(), std::move(shorter));
  }
}

// The host, such as the Python package, reads Parquet and Arrow itself. Such a table already has
// names and types, but it may still end in a row of totals.
Table adopt_table(const Table& table, const std::string& source, const Options& options,
                  const Expected& expected, const Context& context) {
  std::vector<Column> columns = table.columns();
  if (ends_in_total_label(columns) || ColumnSums().match_last_row(columns)) {
    SkippedRows skipped(source, "row", options, expected.every_row);
    skipped.reject(table.rows(), std::string(kHoldsTotals), false);
    skipped.report(context, table.rows());
    remove_last_row(columns);
  }
  return {std::move(columns), std::make_shared<Origin>(origin_of(source, options))};
}

}  // namespace

class TableReader::State {
 public:
  State(Input input, Options options, const Context& context, const Expected& expected)
      : context_(context),
        input_(std::move(input)),
        threads_(std::max(1, threads_or_default(options.threads))),
        origin_(origin_of(input_.name(), options)),
        skipped_(input_.name(), "line", options, expected.every_row) {
    if (input_.is_sheet()) options.delimiter.emplace(1, ',');
    // Whoever names a delimiter knows the file to be delimited.
    if (!options.delimiter) refuse_text_formats(input_.text(), input_.name());
    layout_ = find_layout(head(), input_.name(), options, expected, context);
    layout_.is_sheet = input_.is_sheet();
    input_.consume(layout_.offset);
    line_ = layout_.line;
    origin_.delimiter = layout_.delimiter;
    origin_.decimal_seen = layout_.decimal_seen;
  }

  [[nodiscard]] bool finished() const { return finished_; }

  // Reads about `bytes` of text, or what is left.
  Table read(std::size_t bytes) {
    ThreadPool pool(threads_);
    std::vector<Cells> cells(layout_.names.size());
    auto origin = std::make_shared<Origin>(origin_);
    for (std::size_t done = 0; done < bytes && !at_end();) {
      context_.throw_if_cancelled();
      const std::size_t size = parse_blocks(pool);
      const std::size_t rows = account_for_blocks(cells[0].size(), *origin);
      const std::size_t room = done == 0 ? expected_rows(rows, size, bytes) : 0;
      check_limits(cells, std::max(rows, room));
      append_blocks(pool, cells, room);
      input_.consume(size);
      done += size;
    }
    std::vector<Column> columns;
    columns.reserve(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      columns.emplace_back(layout_.names[i], std::move(cells[i]));
    }
    look_for_sums(columns);
    if (at_end() && !std::exchange(finished_, true)) skipped_.report(context_, last_line_);
    return {std::move(columns), std::move(origin)};
  }

 private:
  [[nodiscard]] bool at_end() const { return input_.at_end() && input_.text().empty(); }

  // The start of the text, with enough whole lines to show the layout.
  std::string_view head() {
    for (std::size_t size = kLookAhead;; size *= 4) {
      input_.fill(size);
      std::string_view text = input_.text();
      if (!input_.at_end()) text = text.substr(0, text.find_last_of("\r\n") + 1);
      if (const std::size_t at = find_invalid_byte(text); at < text.size()) {
        input_.refuse_encoding(1 + count_line_ends(text.substr(0, at)), text[at]);
      }
      if (input_.at_end() || count_line_ends(text) > 50) return text;
      if (size >= kLongestRecord) return text.empty() ? refuse_length() : text;
    }
  }

  [[noreturn]] std::string_view refuse_length() const {
    fail(
        "{}, line {}: the row is longer than the limit of {} MiB; look for a quote that is never "
        "closed",
        input_.name(), line_, kLongestRecord >> 20);
  }

  // The length of the block that starts at `start`, or 0 at the end of the file. It is also 0 if a
  // record in the middle of a batch is too long: the next batch starts there, and can report its
  // line.
  std::size_t cut_block(std::size_t start) {
    // A wide table needs a few rows in a block for the copying into columns to be efficient.
    std::size_t window = std::clamp(128 * layout_.names.size(), kBlockBytes, kLongestRecord);
    for (;; window = std::min(2 * window, kLongestRecord)) {
      input_.fill(start + window + kLookAhead);
      const std::string_view text = input_.text().substr(start);
      // The last block gets the whole end of the file, so that no boundary falls among its notes.
      if (input_.at_end() && text.size() <= window + kLookAhead) return text.size();
      const std::size_t size = whole_records(text.substr(0, window), layout_.delimiter);
      if (size > 0 || (window == kLongestRecord && start > 0)) return size;
      if (window == kLongestRecord) refuse_length();
    }
  }

  // Parses a batch of blocks in parallel, and returns the bytes that they cover.
  std::size_t parse_blocks(ThreadPool& pool) {
    std::vector<std::size_t> starts = {0};
    while (std::ssize(starts) <= 2 * std::ptrdiff_t{std::min(threads_, 64)}) {
      const std::size_t size = cut_block(starts.back());
      if (size == 0) break;
      starts.push_back(starts.back() + size);
    }
    blocks_.resize(starts.size() - 1);
    const std::size_t covered = starts.back();
    std::string_view text = input_.text();
    if (input_.at_end() && covered == text.size() && covered > 0) {
      const std::size_t last = starts[blocks_.size() - 1];
      notes_ = find_trailing_notes(text.substr(last), layout_);
      starts.back() = last + notes_.offset;
      text = text.substr(0, starts.back());
    }
    pool.run(blocks_.size(), [&](std::size_t i, int /*thread*/) {
      blocks_[i].parse(text.substr(starts[i]), starts[i + 1] - starts[i], layout_,
                       !started_ && i == 0);
    });
    started_ = true;
    return covered;
  }

  void look_for_sums(std::vector<Column>& chunk) {
    if (!at_end()) return sums_.add(chunk);
    if (!sums_.match_last_row(chunk)) return;
    skipped_.reject(last_line_, std::string(kHoldsTotals), false);
    remove_last_row(chunk);
  }

  // Turns the blocks' line numbers into the file's, and reports their bad rows in the file's order.
  // Returns `rows` plus the good rows of the blocks.
  std::size_t account_for_blocks(std::size_t rows, Origin& origin) {
    for (const TextBlock& block : blocks_) {
      if (block.bad_byte)
        input_.refuse_encoding(line_ + block.bad_byte->line, block.bad_byte->byte);
      for (const TextBlock::BadRow& row : block.bad_rows) {
        skipped_.reject(line_ + row.line, row.reason, row.is_data);
      }
      for (const std::size_t line : block.repeated_headers) skipped_.add_header(line_ + line);
      for (const std::size_t line : block.empty_rows) skipped_.add_empty(line_ + line);
      for (const std::size_t line : block.lines) origin.add_row(rows++, line_ + line);
      if (!block.lines.empty()) last_line_ = line_ + block.lines.back();
      line_ += block.line_ends();
    }
    if (notes_.count > 0) skipped_.add_notes(line_, notes_.count, notes_.first_cell);
    return rows;
  }

  // Estimates how many rows to reserve, from the `rows` in the first `size` bytes. The estimate
  // errs high, since reserved memory costs nothing until it is touched.
  [[nodiscard]] std::size_t expected_rows(std::size_t rows, std::size_t size,
                                          std::size_t limit) const {
    const auto bytes = static_cast<double>(std::min(input_.bytes_left(), limit));
    const double batches = bytes / static_cast<double>(size);
    return batches <= 1 ? rows
                        : static_cast<std::size_t>(1.1 * batches * static_cast<double>(rows));
  }

  void check_limits(const std::vector<Cells>& cells, std::size_t rows) {
    double bytes = 0;
    for (const Cells& column : cells) {
      bytes += static_cast<double>(std::max(column.bytes(), 9 * rows));
    }
    if (bytes < kSurelyFits) return;
    if (memory_ == 0) memory_ = available_bytes();
    if (bytes > memory_ || rows > kMostRows) {
      fail(
          "{} is too large: about {} rows need {:.1f} GB, where the limits are {} rows and this "
          "machine's {:.1f} GB; use a sample of it",
          input_.name(), rows, bytes / 1e9, kMostRows, memory_ / 1e9);
    }
  }

  void append_blocks(ThreadPool& pool, std::vector<Cells>& cells, std::size_t room) {
    // Neighbouring columns lie in the same cache lines of a block, so one task copies several.
    const auto per_task = std::min<std::size_t>(8, ceil_div<std::size_t>(cells.size(), threads_));
    const auto append = [&](std::size_t task, int /*thread*/) {
      const std::size_t end = std::min(cells.size(), (task + 1) * per_task);
      for (const TextBlock& block : blocks_) {
        for (std::size_t column = task * per_task; column < end; ++column) {
          cells[column].reserve(room);
          cells[column].append(block.grid, column);
        }
      }
    };
    const std::size_t tasks = ceil_div(cells.size(), per_task);
    if (blocks_.size() > 1) return pool.run(tasks, append);
    for (std::size_t task = 0; task < tasks; ++task) append(task, 0);
  }

  Context context_;
  Input input_;
  int threads_;
  Origin origin_;  // copied for each chunk, which adds its own line numbers
  SkippedRows skipped_;
  FileLayout layout_;
  ColumnSums sums_;
  std::vector<TextBlock> blocks_;
  std::size_t line_ = 1;  // the line number at the start of the input's text
  std::size_t last_line_ = 0;
  double memory_ = 0;
  bool started_ = false, finished_ = false;
  TrailingNotes notes_;
};

TableReader::TableReader(const std::string& path, const Options& options, const Context& context,
                         const Expected& expected) {
  if (const auto other = context.read_other ? context.read_other(path) : std::nullopt) {
    whole_ = adopt_table(*other, printable(path), options, expected, context);
    return;
  }
  auto sheet = context.read_sheet ? context.read_sheet(path) : std::nullopt;
  Input input = sheet ? Input(path, std::move(*sheet)) : Input(path, options.encoding, context);
  state_ = std::make_unique<State>(std::move(input), options, context, expected);
}
TableReader::TableReader(TableReader&&) noexcept = default;
TableReader& TableReader::operator=(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

std::optional<Table> TableReader::next() {
  if (!state_) return std::exchange(whole_, std::nullopt);
  if (state_->finished()) return std::nullopt;
  return state_->read(kChunkBytes);
}

Table TableReader::rest() {
  return state_ ? state_->read(std::numeric_limits<std::size_t>::max()) : next().value_or(Table());
}

Table read_table(const std::string& path, const Options& options, const Context& context) {
  return TableReader(path, options, context).rest();
}

}  // namespace tabmlp
