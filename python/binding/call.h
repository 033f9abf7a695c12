#pragma once

#include <nanobind/nanobind.h>

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>

#include "tabmlp/context.h"

// Calls the core from Python, so that a long call releases the GIL, reports progress and stops on
// Ctrl-C.
namespace tabmlp::python {

// Python callbacks for one call. If one raises, the call stops and the exception propagates.
struct Listener {
  std::function<void(const std::string&)> on_notice;
  std::function<void(const Progress&)> on_point;  // once for each point of the learning curve
  std::function<void(const std::string&)> on_warning;
};

// Rewrites a message of the core with Python's names of options, such as `batch_size` for
// --batch-size.
std::string in_python_terms(std::string message);

// Runs a function on the calling thread, with the GIL, and waits for it. If it throws, the call
// stops and the exception propagates.
using OnCaller = std::function<void(const std::function<void()>&)>;

// Python runs signal handlers only on the main thread, and only when it has control. So `work` runs
// on a worker thread, while the calling thread waits without the GIL and wakes regularly to handle
// signals and call the listener. `work` must not touch Python objects, except through its OnCaller.
void run_on_worker(const Listener& listener,
                   const std::function<void(const Context&, const OnCaller&)>& work);

// These call run_on_worker() and return the result of `work`.
template <std::invocable<Context, OnCaller> Work>
auto call(const Listener& listener, const Work& work) {
  std::optional<std::invoke_result_t<Work, Context, OnCaller>> result;
  run_on_worker(listener, [&](const Context& context, const OnCaller& on_caller) {
    result.emplace(work(context, on_caller));
  });
  return std::move(*result);
}

template <std::invocable<Context> Work>
auto call(const Listener& listener, const Work& work) {
  return call(listener,
              [&](const Context& context, const OnCaller& /*on_caller*/) { return work(context); });
}

// A context that calls the listener at once, on whichever thread reports.
Context direct_context(const Listener& listener);

// Work that is over in about a millisecond runs on the calling thread, since starting a worker
// would take as long.
template <std::invocable<Context> Work>
auto call(const Listener& listener, bool is_quick, const Work& work) {
  if (!is_quick) return call(listener, work);
  const nanobind::gil_scoped_release release;
  return work(direct_context(listener));
}

}  // namespace tabmlp::python
