#pragma once

#include "call.h"
#include "tabmlp/context.h"

namespace tabmlp::python {

// Gives the core the readers and writers of tabmlp._files. `on_caller` must outlive their use.
void add_file_formats(Context& context, const OnCaller& on_caller);

}  // namespace tabmlp::python
