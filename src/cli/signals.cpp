#include "cli/signals.h"

#include <sys/time.h>
#include <unistd.h>

#include <utility>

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

void on_alarm(int /*signal*/) { _exit(kInterruptedStatus); }

const std::array<std::pair<int, void (*)(int)>, 4> kHandlers = {
    {{SIGINT, on_interrupt}, {SIGALRM, on_alarm}, {SIGPIPE, SIG_IGN}, {SIGXFSZ, SIG_IGN}}};

}  // namespace

Signals::Signals() {
  interrupt_flag = false;
  for (std::size_t i = 0; i < kHandlers.size(); ++i) {
    struct sigaction action {};  // without SA_RESTART, so that a blocked read returns
    action.sa_handler = kHandlers[i].second;
    sigaction(kHandlers[i].first, &action, &previous_[i]);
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
