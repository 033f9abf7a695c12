#include "ensemble/migration.h"

#include <nlohmann/json.hpp>

namespace tabmlp {
namespace {

// Each new field gets the value that says what version 1 did. A tensor that a file lacks is empty,
// so new ones need nothing here.
void from_version_1(nlohmann::json& document) {
  nlohmann::json& schema = document.at("schema");
  schema["float32_as_decimal"] = false;
  for (nlohmann::json& column : schema.at("columns")) {
    column.update({{"multipliers", false},
                   {"grouped", true},
                   {"time_of_day", false},
                   {"first_year", 1969},
                   {"offsets", "unknown"},
                   {"booleans", "distinct"},
                   {"label_type", "unknown"}});
  }
  for (nlohmann::json& member : document.at("members"))
    member.update({{"kind", "mlp"}, {"fold", 0}});
  nlohmann::json& target = document.at("target");
  target["loss_parameter"] = 1;
  target["decision"] = nlohmann::json::object();
  for (nlohmann::json& scale : target.at("scales")) scale["never_negative"] = false;
  for (nlohmann::json& numeric : document.at("numerics")) numeric["bounded"] = false;
  for (nlohmann::json& text : document.at("texts")) text.at("tfidf")["stems"] = false;
  document["trends"] = nlohmann::json::array();
  document["trend_targets"] = 0;
  document["scale_networks"] = nlohmann::json::array();
  document["scale_shrinkage"] = 1;
  document["growths"] = nlohmann::json::array();
  document["averages_outputs"] = true;
  document["calibration"] = {{"exponent", 1}};
  document["profiles"] = nlohmann::json::array();
}

}  // namespace

void migrate_model(int version, nlohmann::json& document) {
  if (version == 1) from_version_1(document);
}

}  // namespace tabmlp
