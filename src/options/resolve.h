#pragma once

#include "options/registry.h"
#include "tabmlp/options.h"

namespace tabmlp {

Family family_of(const Options& options);

// Fills in the preset's defaults. Throws UsageError for an option that is out of range, or that
// would have no effect beside the others.
Options resolve(Options options);

// The task that the options name, or else the one that their metric, loss or class weights imply.
option::Text implied_task(const Options& options);

// The options that a model keeps.
Options without_run_options(Options options);

}  // namespace tabmlp
