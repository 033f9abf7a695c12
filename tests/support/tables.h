#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "base/random.h"
#include "options/recipe.h"
#include "tabmlp/train.h"

namespace tabmlp {

// A column whose row r holds make(r), a number or a string.
template <class Make>
Column column_of(const std::string& name, std::size_t rows, const Make& make) {
  using Cell = std::conditional_t<std::is_arithmetic_v<decltype(make(0))>, double, std::string>;
  std::vector<Cell> cells;
  for (std::size_t row = 0; row < rows; ++row)
    cells.push_back(static_cast<Cell>(make(static_cast<int>(row))));
  return {name, cells};
}

inline Table with_column(const Table& table, const Column& column) {
  std::vector<Column> columns = table.columns();
  std::erase_if(columns, [&](const Column& other) { return other.name() == column.name(); });
  columns.push_back(column);
  return Table(columns);
}

// A column of standard normal numbers.
inline Column noise_column(const std::string& name, std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  return column_of(name, rows, [&](int /*row*/) { return random.normal(); });
}

inline double number_at(const Table& table, const std::string& name, int row) {
  return std::stod(table.find(name)->text(row));
}

// Numbers with gaps, categories of few and many levels, and a target "y" that depends on them all:
// a positive price, or one of `classes` grades of it.
inline Table sample_table(std::size_t rows, int classes = 0, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<double> size, age, price;
  std::vector<std::string> colour, town, grade;
  for (std::size_t row = 0; row < rows; ++row) {
    const double x = random.normal();
    const double years = std::round(random.uniform(0, 40));
    const std::uint32_t shade = random.below(3);
    const std::uint32_t place = random.below(12);
    const double value =
        x + std::sin(years / 7) + (shade - 1.0) / 2 + (place % 3 - 1.0) / 2 + 0.2 * random.normal();
    size.push_back(100 + 20 * x);
    age.push_back(random.below(20) == 0 ? kNoValue : years);
    colour.emplace_back(random.below(20) == 0 ? ""
                        : shade == 0          ? "red"
                        : shade == 1          ? "green"
                                              : "blue");
    town.push_back("town" + std::to_string(place));
    price.push_back(1000 * std::exp(value / 3));
    grade.emplace_back(
        1, static_cast<char>('a' + (value > 0 ? 1 : 0) + (classes > 2 && value > 1 ? 1 : 0)));
  }
  return Table({{"size", size},
                {"age", age},
                {"colour", colour},
                {"town", town},
                classes > 0 ? Column("y", grade) : Column("y", price)});
}

// Options from TOML in which "; " ends a line. The target is "y" unless they say otherwise.
inline Options recipe(std::string text) {
  for (std::size_t at = 0; (at = text.find("; ", at)) != std::string::npos;)
    text.replace(at, 2, "\n");
  return merge({.target = "y"}, parse_recipe(text, "the test's recipe"));
}

// Collects a run's warnings, and none of its other notices.
struct Warnings {
  std::vector<std::string> texts;
  Context context{.on_warning = [this](const std::string& text) { texts.push_back(text); }};
};

// Collects a run's notices as lines of one string.
struct Notices {
  std::string text;
  Context context{.on_notice = [this](const std::string& line) { text += line + "\n"; }};
};

}  // namespace tabmlp
