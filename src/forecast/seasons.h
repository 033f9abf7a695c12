#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "forecast/history.h"

// Finds the seasons of a history, and says what each is used for.
namespace tabmlp {

// Each is a number of steps, and is 1 if there is no such season.
struct Seasons {
  // `lengths` ascend, and are at most three.
  explicit Seasons(std::span<const int> lengths);

  int inner = 1;  // It repeats within the main one, as a day does in a week.
  int main = 1;   // The seasonal naive forecast and most smoothers use it.
  int outer = 1;  // It holds very many main ones, as a year holds weeks.
};

// Gives the values of a series in which to look for seasons. They are those before the cut.
using ValuesOf = std::function<std::vector<double>(const Series&)>;

// The seasons that the history shows before the period `cut`, in ascending order.
std::vector<int> find_seasons(const History& history, const Timeline& timeline, std::int64_t cut,
                              const ValuesOf& values_of);

}  // namespace tabmlp
