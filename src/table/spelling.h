#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tabmlp {

// Whether a tidy cell is empty or one of the usual spellings of a gap. "None" is not.
bool means_missing(std::string_view text);

// A number as people write it, such as -$1,234.50, (12), 7,5 % or 1.2E5 kg.
struct Quantity {
  // Its value if the decimal mark is a point, and if it is a comma; NaN where it cannot be.
  double with_point, with_comma;
  std::string unit;  // what stands before and after the digits; a percentage is already divided

  [[nodiscard]] double value(char decimal) const {
    return decimal == ',' ? with_comma : with_point;
  }
  // The only decimal mark that it can have, or 0.
  [[nodiscard]] char decimal() const;
  // As 1,234 is.
  [[nodiscard]] bool ambiguous() const { return decimal() == 0 && with_point != with_comma; }
};

// `text` is tidy. Too large a number is infinite.
std::optional<Quantity> parse_quantity(std::string_view text);

// Whether the text is a number without a unit.
bool is_bare_number(std::string_view text);

// An amount whose size is abbreviated, as in 850K, $18.50M or 335万.
struct Amount {
  Quantity quantity;  // at its full size, and with a unit that lacks the multiplier
  bool certain;       // 5M may be five metres and 300 K a temperature, but $5M is five million
};
std::optional<Amount> parse_amount(std::string_view text);

// True or false, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

bool is_currency(std::string_view unit);
// Whether a unit is a currency or a percent sign, which no label would be mistaken for.
bool is_money_or_percent(std::string_view unit);

}  // namespace tabmlp
