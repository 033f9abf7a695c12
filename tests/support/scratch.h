#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/files.h"
#include "tabmlp/error.h"

namespace tabmlp {

// A folder that lasts as long as one test.
class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "tabmlp-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw Error("cannot make " + folder_);
  }
  ~Scratch() { std::filesystem::remove_all(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string path(const std::string& name = "") const {
    return folder_ + "/" + name;
  }
  [[nodiscard]] std::string write(const std::string& name, std::string_view bytes) const {
    write_file(path(name), bytes);
    return path(name);
  }

 private:
  std::string folder_;
};

// The message of the exception that `action` throws, or "no error".
template <class Exception = Error, class Action>
std::string error_of(const Action& action) {
  try {
    (void)action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace tabmlp
