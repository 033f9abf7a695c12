#pragma once

#include <string>

// Values as people read them. NaN is "-".
namespace tabmlp {

// To some significant digits, but every digit of a whole part.
std::string number_text(double value, int digits = 4);

// Seconds since 1970 as 2024-02-29.
std::string date_text(double seconds);

}  // namespace tabmlp
