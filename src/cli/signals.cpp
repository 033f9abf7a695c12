#include "cli/signals.h"

#include <sys/time.h>
#include <unistd.h>

#include <utility>

#include "base/files.h"

namespace tabmlp::cli {
namespace {

constexpr int kGraceMicroseconds = 800'000;

std::atomic<bool> interrupt_flag;

void set_alarm(int microseconds) {
  const itimerval timer{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void on_interrupt(int /*signal*/) {
  if (!interrupt_flag.exchange(true)) set_alarm(kGraceMicroseconds);
}

void on_alarm(int /*signal*/) {
  remove_temporary_files();
  _exit(kInterruptedStatus);
}

// After cleaning up, this raises the signal again, so that the parent sees the true cause of death.
void on_termination(int number) {
  remove_temporary_files();
  std::signal(number, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
  _exit(128 + number);  // the first process of a container survives the default action
}

const std::array<std::pair<int, void (*)(int)>, 7> kHandlers = {{{SIGINT, on_interrupt},
                                                                 {SIGALRM, on_alarm},
                                                                 {SIGTERM, on_termination},
                                                                 {SIGHUP, on_termination},
                                                                 {SIGQUIT, on_termination},
                                                                 {SIGPIPE, SIG_IGN},
                                                                 {SIGXFSZ, SIG_IGN}}};

}  // namespace

Signals::Signals() {
  interrupt_flag = false;
  for (std::size_t i = 0; i < kHandlers.size(); ++i) {
    const auto [number, handler] = kHandlers[i];
    sigaction(number, nullptr, &previous_[i]);
    // A signal that was ignored stays ignored, since that is how nohup protects a run from SIGHUP.
    if (handler == on_termination && previous_[i].sa_handler == SIG_IGN) continue;
    struct sigaction action {};  // without SA_RESTART, so that a blocked read returns
    action.sa_handler = handler;
    sigaction(number, &action, nullptr);
  }
}

Signals::~Signals() {
  if (interrupt_flag) set_alarm(0);
  for (std::size_t i = 0; i < kHandlers.size(); ++i) {
    sigaction(kHandlers[i].first, &previous_[i], nullptr);
  }
}

const std::atomic<bool>& Signals::interrupted() { return interrupt_flag; }

}  // namespace tabmlp::cli
