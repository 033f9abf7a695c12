#pragma once

#include <optional>

#include "ensemble/fit_members.h"
#include "ensemble/prepare.h"
#include "tabmlp/train.h"

namespace tabmlp {

// All of train() but the writing of files: it prepares the table, fits the members and blends them.
TrainedModel fit_model(const Table& table, const Options& options, const Context& context,
                       const Table* valid, const Executor& executor = {},
                       const std::optional<Sampling>& sampling = {});

}  // namespace tabmlp
