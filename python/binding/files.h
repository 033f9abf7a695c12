#pragma once

#include "call.h"
#include "tabmlp/context.h"

// Lets the core use the file formats that only Python has libraries for.
namespace tabmlp::python {

// Gives the core the readers and writers of tabmlp._files. `on_caller` must outlive their use.
void add_file_formats(Context& context, const OnCaller& on_caller);

}  // namespace tabmlp::python
