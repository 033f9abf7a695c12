#pragma once

#include "ensemble/fit_members.h"
#include "ensemble/prepare.h"

namespace tabmlp {

// The networks that training would start from.
struct PlannedRuns {
  PlannedRuns(const Table& table, const Options& options)
      : dataset(prepare_dataset(table, nullptr, options, pool, {})),
        runs(plan_runs(dataset, dataset.configs, pool, {})) {}

  ThreadPool pool{1};
  const CheckedDataset dataset;
  MlpRuns runs;
};

}  // namespace tabmlp
