#pragma once

#include "ensemble/prepare.h"
#include "tabmlp/train.h"

// The last stage of training, which makes one model of the fitted members.
namespace tabmlp {

// Blends and calibrates the members, and scores the result. `table_rows` is the number of rows in
// the training table, for each of which the result has room for an out-of-fold prediction. The
// networks that size the intervals must finish by the `deadline`.
TrainedModel assemble_model(const CheckedDataset& dataset, FoldResults results,
                            std::size_t table_rows, std::optional<Clock::time_point> deadline,
                            ThreadPool& pool, const Context& context);

}  // namespace tabmlp
