#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "tabmlp/error.h"

struct gzFile_s;

namespace tabmlp {

// Unzipped, if the file is gzip.
std::string read_file(const std::string& path);

// The reader of a pipe has gone, as `head` does once it has its lines.
class BrokenPipe : public Error {
 public:
  using Error::Error;
};

// A file that appears under its name, whole, on commit(), or else not at all. A name that ends in
// .gz is compressed. "-" is standard output; it, /dev/fd/N, pipes and devices are written as the
// bytes come, after whatever they already hold.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  void open_temporary();
  void forget_temporary();
  gzFile_s* compressor();
  [[noreturn]] void fail_with_errno() const;

  std::string path_;
  std::string destination_;                      // path_ with links followed
  std::string temporary_;                        // empty when writing directly
  std::atomic<const char*>* listing_ = nullptr;  // where a signal handler finds temporary_
  int descriptor_ = -1;
  gzFile_s* compressor_ = nullptr;
};

void write_file(const std::string& path, std::string_view bytes);

// Throws the error that writing to `path` would, and leaves nothing behind.
void check_writable(const std::string& path);

// Where the links from `path` lead, even if no file is there yet.
std::string follow_links(const std::string& path);

// The open descriptor that an output's path stands for, as "-", /dev/stdout and /dev/fd/3 do.
std::optional<int> descriptor_named(const std::string& path);
bool is_standard_output(const std::string& path);

// Removes the temporary files of all outputs that are not committed. A signal handler may call it.
void remove_temporary_files();

}  // namespace tabmlp
