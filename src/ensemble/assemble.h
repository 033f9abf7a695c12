#pragma once

#include "ensemble/prepare.h"
#include "tabmlp/train.h"

namespace tabmlp {

// Blends and calibrates fitted members into a model, and scores it.
TrainedModel assemble_model(const CheckedDataset& dataset, FoldResults results,
                            std::size_t table_rows, ThreadPool& pool, const Context& context);

}  // namespace tabmlp
