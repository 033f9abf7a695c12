#pragma once

#include <optional>
#include <string>
#include <string_view>

// Parses the text of one cell as a missing value, a number or a boolean. The text must have been
// through tidy().
namespace tabmlp {

// Whether a cell is empty or a usual spelling of a missing value. "None" is not one, since it is
// often a category.
bool means_missing(std::string_view text);

// A number as people write it, such as -$1,234.50, (12), 7,5 % or 1.2E5 kg.
struct Quantity {
  // Its value if the decimal mark is a point, and if it is a comma. A value is NaN if the text is
  // invalid with that mark.
  double with_point, with_comma;
  // The text before and after the digits. A percentage has already been divided by 100.
  std::string unit;

  [[nodiscard]] double value(char decimal) const {
    return decimal == ',' ? with_comma : with_point;
  }
  // The only decimal mark that it can have, or 0.
  [[nodiscard]] char decimal() const;
  // Whether its value depends on the decimal mark, as that of 1,234 does.
  [[nodiscard]] bool ambiguous() const { return decimal() == 0 && with_point != with_comma; }
};

// A number that is too large for a double gives infinity.
std::optional<Quantity> parse_quantity(std::string_view text);

// Whether the text is a number without a unit.
bool is_bare_number(std::string_view text);

// An amount whose size is abbreviated, as in 850K, $18.50M or 335万.
struct Amount {
  Quantity quantity;  // multiplied out, and without the multiplier in its unit
  // Whether the letters must be a multiplier. 5M may be five metres and 300 K a temperature, but
  // $5M is five million.
  bool certain;
};
std::optional<Amount> parse_amount(std::string_view text);

// True or false, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

bool is_currency(std::string_view unit);
// Whether a unit is a currency or a percent sign. Unlike letters, these cannot be part of a
// category's name.
bool is_money_or_percent(std::string_view unit);

}  // namespace tabmlp
