#pragma once

#include <string>
#include <string_view>

#include "base/archive.h"
#include "encode/inputs.h"
#include "metrics/labels.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"
#include "validation/splits.h"

// Turns values into bytes and back, to pass them between processes. Both ends must run the same
// release, so the names of these fields may change freely.
namespace tabmlp {

template <class T>
std::string serialize(const T& value) {
  // One function lists the fields for both directions; saving changes none of them.
  return Archive::save("message", 1,
                       [&](Archive& archive) { archive("value", const_cast<T&>(value)); });
}

template <class T>
T deserialize(std::string_view bytes) {
  T value;
  Archive::load(bytes, "message", 1, [&](Archive& archive) { archive("value", value); });
  return value;
}

template <class T>
void fields(Archive& archive, Matrix<T>& matrix) {
  archive("width", matrix.width);
  archive("values", matrix.values);
}

void fields(Archive& archive, Inputs& inputs);
void fields(Archive& archive, Targets& targets);
void fields(Archive& archive, Labels& labels);
void fields(Archive& archive, Split& split);
void fields(Archive& archive, Options& options);
void fields(Archive& archive, Table& table);

}  // namespace tabmlp
