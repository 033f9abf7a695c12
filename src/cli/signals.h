#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace tabmlp::cli {

inline constexpr int kInterruptedStatus = 130;

// While this lives, Ctrl-C raises a flag so that work can stop tidily, and a closed pipe or a file
// size limit is an ordinary write error. Work that cannot see the flag in time, such as a wait on
// a pipe, is ended with the process.
class Signals {
 public:
  Signals();
  ~Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  static const std::atomic<bool>& interrupted();

 private:
  std::array<struct sigaction, 4> previous_{};
};

}  // namespace tabmlp::cli
