#pragma once

#include <string>
#include <string_view>

namespace tabmlp {

std::string read_file(const std::string& path);

// A file that appears under its name, whole, on commit(), or else not at all.
// "-" is standard output; it and other pipes and devices are written as the bytes come.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string path_;
  std::string destination_;  // path_ with links followed
  std::string temporary_;    // empty when writing directly
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

// Throws the error that writing to `path` would, and leaves nothing behind.
void check_writable(const std::string& path);

}  // namespace tabmlp
