#pragma once

#include <stdexcept>

// The exceptions that the library throws. All derive from Error.
namespace tabmlp {

// Bad data or a failed run. The message is one line that names the cause and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An option that is unknown, out of range or does not apply.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The caller cancelled the run through its Context.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace tabmlp
