#include "table/input.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include "base/fail.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kFirstRead = 1 << 16;
constexpr std::size_t kLargestRead = 1 << 22;

struct Foreign {
  std::string_view magic, format, remedy;
};

constexpr std::string_view kConvert =
    "save it as CSV, or `pip install 'tabmlp[excel]'`, whose tabmlp command reads files named "
    ".parquet, .arrow, .feather, .xlsx and .xls";
constexpr std::string_view kUnpack = "unpack it first (only gzip is read directly)";
constexpr std::array<Foreign, 8> kForeign = {{
    {"PAR1\x15"sv, "a Parquet file", kConvert},
    {"ARROW1\0"sv, "an Arrow file", kConvert},
    {"\xFF\xFF\xFF\xFF"sv, "an Arrow stream", kConvert},
    {"\xD0\xCF\x11\xE0"sv, "an Excel workbook", kConvert},
    {"PK\x03\x04"sv, "an Excel workbook or a zip archive", kConvert},
    {"BZh91AY"sv, "a bzip2 file", kUnpack},
    {"\xFD\x37zXZ"sv, "an xz file", kUnpack},
    {"\x28\xB5\x2F\xFD"sv, "a Zstandard file", kUnpack},
}};

std::string errno_text() { return std::generic_category().message(errno); }

int close_converter(void* converter) { return iconv_close(static_cast<iconv_t>(converter)); }

}  // namespace

Input::Input(const std::string& path, const std::optional<std::string>& encoding,
             const Context& context)
    : name_(path == "-" ? "standard input" : printable(path)),
      encoding_(encoding),
      context_(context),
      file_(nullptr, &gzclose),
      converter_(nullptr, &close_converter) {
  if (encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding->c_str());
    // To iconv, an empty name means the locale's encoding.
    if (reinterpret_cast<std::intptr_t>(converter) != -1) converter_.reset(converter);
    if (!converter_ || encoding->empty()) {
      fail<UsageError>("--encoding {} is unknown; 'iconv -l' lists the names", quote(*encoding));
    }
  }
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("cannot read {}: {}", name_, errno_text());
  file_.reset(gzdopen(descriptor, "rb"));  // which passes plain files through
  if (!file_) {
    close(descriptor);
    throw std::bad_alloc();
  }
  gzbuffer(file_.get(), kFirstRead / 2);

  std::string& head = converter_ ? undecoded_ : text_;
  read(head, kFirstRead);
  if (struct stat status{}; fstat(descriptor, &status) == 0 && gzdirect(file_.get()) != 0) {
    file_bytes_ = static_cast<std::size_t>(status.st_size);
  }
  for (const Foreign& foreign : kForeign) {
    if (head.starts_with(foreign.magic)) {
      fail("{} is {}, not delimited text; {}", name_, foreign.format, foreign.remedy);
    }
  }
  utf16_mark_ = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  if (converter_) decode();
  while (text().starts_with(kByteOrderMark)) consume(kByteOrderMark.size());
}

void Input::read(std::string& into, std::size_t bytes) {
  const std::size_t before = into.size();
  into.resize(before + bytes);
  const int count = gzread(file_.get(), &into[before], static_cast<unsigned>(bytes));
  context_.throw_if_cancelled();
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) fail("cannot read {}: {}", name_, errno_text());
  if (error != Z_OK || count < 0) {
    fail("{} is a damaged or incomplete gzip file; fetch or compress it again", name_);
  }
  into.resize(before + static_cast<std::size_t>(count));
  at_end_ = static_cast<std::size_t>(count) < bytes;
}

void Input::decode() {
  char* from = undecoded_.data();
  std::size_t left = undecoded_.size();
  int error = E2BIG;
  while (error == E2BIG) {
    std::size_t room = (2 * left) + 16;
    text_.resize(text_.size() + room);
    char* to = &text_[text_.size() - room];
    const std::size_t result =
        iconv(static_cast<iconv_t>(converter_.get()), &from, &left, &to, &room);
    error = result == static_cast<std::size_t>(-1) ? errno : 0;
    text_.resize(text_.size() - room);
  }
  undecoded_.erase(0, undecoded_.size() - left);
  if (error == EILSEQ || (left > 0 && at_end_)) {
    text_ += '\xFF';
    at_end_ = true;
  }
}

void Input::fill(std::size_t bytes) {
  while (!at_end_ && text().size() < bytes) {
    text_.erase(0, start_);
    start_ = 0;
    // Growing by steps spares a small file the cost of a large buffer.
    const std::size_t step = std::min(bytes - text_.size(), consumed_ + (2 * text_.size()));
    read(converter_ ? undecoded_ : text_, std::clamp(step, kFirstRead, kLargestRead));
    if (converter_) decode();
  }
}

void Input::consume(std::size_t bytes) {
  start_ += bytes;
  consumed_ += bytes;
}

std::size_t Input::bytes_left() const {
  return at_end_ ? text().size() : file_bytes_ - std::min(file_bytes_, consumed_);
}

void Input::refuse_encoding(std::size_t line, char byte) const {
  const char* examples = utf16_mark_    ? "utf-16"
                         : byte == '\0' ? "utf-16le, if it is text at all"
                                        : "cp1252 (Western Windows), gbk or shift_jis";
  fail("{}, line {}: this is not {} text; name the file's encoding, such as --encoding {}", name_,
       line, printable(encoding_.value_or("UTF-8")), examples);
}

}  // namespace tabmlp
