#pragma once

#include <array>
#include <atomic>
#include <csignal>

// Signal handling for the command.
namespace tabmlp::cli {

// The exit statuses that a shell reports for a process ended by these signals.
inline constexpr int kInterruptedStatus = 128 + SIGINT;
inline constexpr int kBrokenPipeStatus = 128 + SIGPIPE;

// Installs handlers for its lifetime. Ctrl-C sets a flag, so that work can stop cleanly; if it does
// not stop soon, as when blocked on a pipe, the process exits. A closed pipe or a file size limit
// becomes an ordinary write error. A signal to terminate first removes half-written files.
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
