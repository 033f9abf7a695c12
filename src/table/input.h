#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/file_reader.h"
#include "tabmlp/context.h"

// Supplies the text of a file to the reader, unzipped and converted to UTF-8.
namespace tabmlp {

// A sliding window on the text: fill() extends its end, and consume() advances its start.
class Input {
 public:
  Input(const std::string& path, const std::optional<std::string>& encoding,
        const Context& context);
  // Takes the CSV text that Context::read_sheet made from the workbook at `path`.
  Input(const std::string& path, std::string sheet);

  [[nodiscard]] bool is_sheet() const { return !file_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  // A byte that does not decode appears as 0xFF, so that the parser can report its line.
  [[nodiscard]] std::string_view text() const { return std::string_view(text_).substr(start_); }
  [[nodiscard]] bool at_end() const { return at_end_; }  // nothing follows text()
  // About how much text is left, or 0 if that is unknown.
  [[nodiscard]] std::size_t bytes_left() const;

  void fill(std::size_t bytes);  // makes text() at least this long, unless the file ends
  void consume(std::size_t bytes);

  // Throws the error for a `byte` that is not valid in the file's encoding.
  [[noreturn]] void refuse_encoding(std::size_t line, char byte) const;

 private:
  void read(std::string& into, std::size_t bytes);
  int convert(char** from, std::size_t* left);
  void decode();

  std::string name_;
  std::optional<std::string> encoding_;
  Context context_;
  std::unique_ptr<FileReader> file_;
  std::unique_ptr<void, int (*)(void*)> converter_{nullptr, nullptr};
  std::string undecoded_;
  std::string text_;
  std::size_t start_ = 0;
  std::size_t consumed_ = 0;
  std::size_t file_bytes_ = 0;
  bool at_end_ = false;
  bool utf16_mark_ = false;
};

}  // namespace tabmlp
