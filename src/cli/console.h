#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.h"
#include "cli/progress.h"
#include "tabmlp/context.h"

// The command's output to the terminal. Results go to standard output, and notices, warnings and
// progress to standard error.
namespace tabmlp::cli {

// Writes a line to standard error, with control characters escaped.
void print_to_stderr(std::string_view line);

// Provides the Context for a command, and erases the progress bar before any other line is printed.
class Console {
 public:
  Console(const Request& request, Clock::time_point started, Context host);
  ~Console() { erase_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] double seconds() const;  // since the command started

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }  // so far

  // Writes to standard output, or to standard error if an output file is going to standard output.
  void print_result(std::string_view text, bool output_is_taken = false);
  void erase_bar();

 private:
  void show(const Progress& progress);

  Context context_;
  std::vector<std::string> warnings_;
  bool quiet_;
  bool on_terminal_;
  std::optional<std::int64_t> log_every_;
  std::int64_t logged_ = 0;
  ProgressView view_;
  double shown_at_ = 0;
  bool bar_is_shown_ = false;
};

}  // namespace tabmlp::cli
