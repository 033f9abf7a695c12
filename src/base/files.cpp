#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "base/fail.h"

namespace tabmlp {
namespace {

namespace fs = std::filesystem;

std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace

std::string read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             &std::fclose);
  if (!file) fail("cannot read {}: {}", path, errno_text());
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail("cannot read {}: {}", path, errno_text());
  return bytes;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) fail<UsageError>("an output file's name is empty");
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_ == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists && access(path_.c_str(), W_OK) != 0) fail_with_errno();
    destination_ = exists ? fs::canonical(path_).string() : path_;
    temporary_ = fs::path(destination_)
                     .replace_filename(fmt::format(".tabmlp-{:08x}.part", std::random_device()()));
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    // Replacing a private file must not make it public.
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ < 0) fail_with_errno();
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    fail_with_errno();
  }
  temporary_.clear();
}

void OutputFile::fail_with_errno() const {
  fail("cannot write {}: {}", path_ == "-" ? "standard output" : path_, errno_text());
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path) {
  // Opening and closing a named pipe would end its reader's input.
  if (std::error_code ignored; !fs::is_fifo(path, ignored)) const OutputFile probe(path);
}

}  // namespace tabmlp
