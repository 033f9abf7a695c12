#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace tabmlp::cli {

// What a shell reports for a process that the signal has ended.
inline constexpr int kInterruptedStatus = 128 + SIGINT;
inline constexpr int kBrokenPipeStatus = 128 + SIGPIPE;

// While this lives, Ctrl-C raises a flag so that work can stop tidily, and a closed pipe or a file
// size limit is an ordinary write error. Work that cannot see the flag in time, such as a wait on
// a pipe, is ended with the process. A signal to terminate first removes half-written files.
class Signals {
 public:
  Signals();
  ~Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  static const std::atomic<bool>& interrupted();

 private:
  std::array<struct sigaction, 7> previous_{};
};

}  // namespace tabmlp::cli
