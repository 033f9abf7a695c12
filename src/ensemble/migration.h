#pragma once

#include <nlohmann/json_fwd.hpp>

namespace tabmlp {

// Rewrites the JSON document of an earlier model file as the present version has it, such that the
// model predicts exactly what it did. No other code knows of earlier versions.
void migrate_model(int version, nlohmann::json& document);

}  // namespace tabmlp
