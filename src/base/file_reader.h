#pragma once

#include <cstddef>
#include <memory>
#include <string>

struct z_stream_s;

// Reads files and pipes sequentially.
namespace tabmlp {

// Gzip data is recognised by its first bytes, and unzipped on the way.
class FileReader {
 public:
  // Takes over `descriptor`, which is negative if opening failed. `name` is for messages.
  FileReader(int descriptor, std::string name);
  ~FileReader();
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;

  // Appends `bytes` more to `into`, or returns false if the file ends first.
  bool read(std::string& into, std::size_t bytes);

  // The length of an uncompressed regular file, or 0 if the length is unknown.
  [[nodiscard]] std::size_t size() const;

 private:
  std::size_t read_raw(char* into, std::size_t bytes);
  bool buffer_at_least(std::size_t bytes);
  std::size_t copy(char* into, std::size_t bytes);
  std::size_t unzip(char* into, std::size_t bytes);
  bool start_member();

  int descriptor_;
  std::string name_;
  std::string buffer_;  // read from the file; the bytes from `used_` on are still unused
  std::size_t used_ = 0;
  bool started_ = false, exhausted_ = false, in_member_ = false;
  std::unique_ptr<z_stream_s> stream_;  // null for a plain file
};

}  // namespace tabmlp
