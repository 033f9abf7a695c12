#pragma once

#include <string_view>

// Runs `rounds` of independent multiply-adds in registers with the named instruction set, and
// returns how many floating-point operations that was.
double run_peak_loop(std::string_view target, int rounds);
