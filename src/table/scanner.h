#pragma once

#include <algorithm>
#include <cstddef>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

// The CSV tokenizer, which splits text into records and fields.
namespace tabmlp {

// One row of delimited text. Its fields are valid while the scanner and its text are.
struct Record {
  std::vector<std::string_view> fields;  // without their quotes or the spaces around them
  std::size_t offset = 0;                // of the record's first byte in the text
  std::size_t line = 0;                  // the number of line ends before it
  std::size_t filled = 0;                // the number of fields that are not empty
  std::size_t extent = 0;                // the number of fields up to the last filled one
  bool quoted = false;
  bool unclosed = false;  // a quote is never closed, and was read as an ordinary character

  // A lone "" is not blank, because that is how a row of one empty cell is written.
  [[nodiscard]] bool blank() const { return filled == 0 && !(quoted && fields.size() == 1); }
  [[nodiscard]] std::string_view first_filled() const {
    return filled == 0 ? "" : *std::ranges::find_if_not(fields, &std::string_view::empty);
  }
};

// Splits RFC 4180 text into records, at LF, CRLF or CR. A space as the delimiter means any run of
// spaces and tabs. A quote inside a field, as in 5" disk, is an ordinary character.
class Scanner {
 public:
  Scanner(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  bool next(Record& record);
  bool next_filled(Record& record);  // skips blank records

  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  // A scanner of what follows, for looking ahead.
  [[nodiscard]] Scanner ahead() const { return {text_.substr(at_), delimiter_}; }

 private:
  void take_bare_fields(std::vector<std::string_view>& fields);
  std::string_view field(Record& record);
  std::string_view unescape(std::string_view quoted);

  std::string_view text_;
  char delimiter_;
  std::size_t at_ = 0;
  std::size_t line_ = 0;
  std::forward_list<std::string> unescaped_;
};

// The length of the longest prefix of `text` that is certainly whole records. `text` starts at the
// start of a record, and may be cut off anywhere.
std::size_t whole_records(std::string_view text, char delimiter);

std::size_t count_line_ends(std::string_view text);

}  // namespace tabmlp
