// Training and tuning on workers that Python runs, and the workers' side of each task.

#include "distributed/cluster.h"

#include "binding.h"
#include "call.h"
#include "distributed/messages.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;
using namespace cluster;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// Runs `work` without the GIL, and returns its result as bytes.
template <class Work>
nb::bytes released(const Work& work) {
  std::string result;
  {
    const nb::gil_scoped_release release;
    result = work();
  }
  return bytes_of(result);
}

nb::object to_python(const std::string& bytes) { return bytes_of(bytes); }
nb::object to_python(const ShardTask& task) {
  return nb::make_tuple(task.shard, bytes_of(serialize(task)));
}
nb::object to_python(const TaskChain& chain);
template <class T>
nb::object to_python(const std::vector<T>& items) {
  nb::list list;
  for (const T& item : items) list.append(to_python(item));
  return list;
}
nb::object to_python(const TaskChain& chain) {
  return nb::make_tuple(bytes_of(chain.member_state), to_python(chain.rounds));
}

// `host` has the members of Workers; see tabmlp/dask/_workers.py.
Workers workers_of(nb::handle host, const OnCaller& on_caller) {
  const auto method = [=](const char* name) {
    return [=](const auto& argument) {
      std::vector<std::string> results;
      on_caller([&] {
        const nb::object returned = host.attr(name)(to_python(argument));
        if (returned.is_none()) return;
        for (const nb::handle item : returned)
          results.emplace_back(view_of(nb::borrow<nb::bytes>(item)));
      });
      return results;
    };
  };
  Workers workers{
      1, 0, method("broadcast"), method("run_tasks"), method("score"), method("run_trials")};
  on_caller([&] {
    workers.slots = nb::cast<std::size_t>(host.attr("slots"));
    workers.shards = nb::cast<std::size_t>(host.attr("shards"));
  });
  return workers;
}

template <class T>
nb::class_<T> bind_serialized(nb::module_& module, const char* name) {
  const auto open = [](T* place, const ArrayIn<std::uint8_t>& serialized) {
    const nb::gil_scoped_release release;
    new (place)
        T(deserialize<T>({reinterpret_cast<const char*>(serialized.data()), serialized.size()}));
  };
  return nb::class_<T>(module, name).def("__init__", open, "serialized"_a);
}

void bind_tasks(nb::module_& module) {
  // Shards are serialized to arrays, which Dask moves and spills without another copy.
  bind_serialized<Shard>(module, "Shard")
      .def("serialize",
           [](const Shard& shard) { return array_of<std::string, std::uint8_t>(serialize(shard)); })
      .def(
          "run_task",
          [](const Shard& shard, const nb::bytes& member_state, const nb::bytes& task) {
            return released([&, state_bytes = view_of(member_state), task_bytes = view_of(task)] {
              return serialize(run_task(deserialize<MemberState>(state_bytes), shard,
                                        deserialize<ShardTask>(task_bytes)));
            });
          },
          "member_state"_a, "task"_a)
      .def(
          "score",
          [](const Shard& shard, const nb::bytes& model) {
            return released([&, file = view_of(model)] {
              return serialize(score_shard(shard, Model::from_bytes(file)));
            });
          },
          "model"_a);
  bind_serialized<ShardEncoder>(module, "ShardEncoder")
      .def(
          "encode",
          [](const ShardEncoder& encoder, const Table& table, const ArrayIn<double>& keys,
             const Listener& listener) {
            return array_of<std::string, std::uint8_t>(call(listener, [&](const Context& context) {
              return serialize(encode_shard(encoder, table, span_of(keys), context));
            }));
          },
          "table"_a, "keys"_a, "listener"_a);
  bind_serialized<TrialTables>(module, "TrialTables")
      .def(
          "run_trial",
          [](const TrialTables& tables, const nb::bytes& options) {
            return released(
                [&, serialized = view_of(options)] { return run_trial_task(tables, serialized); });
          },
          "options"_a);
  module.def(
      "average",
      [](const std::vector<nb::bytes>& serialized) {
        std::vector<MemberState> member_states;
        member_states.reserve(serialized.size());
        for (const nb::bytes& bytes : serialized)
          member_states.push_back(deserialize<MemberState>(view_of(bytes)));
        return released([&] { return serialize(average(member_states)); });
      },
      "member_states"_a);
}

}  // namespace

void bind_cluster(nb::module_& module) {
  bind_tasks(module);
  module.def("check_shardable", check_shardable, "options"_a);
  module.def(
      "train_on",
      [](nb::handle host, const Table& table, const Options& options, const Table* valid,
         const Listener& listener,
         const std::optional<std::pair<ArrayIn<double>, std::size_t>>& sample) {
        std::optional<Sampling> sampling;
        if (sample) sampling = {span_of(sample->first), sample->second};
        return fitted(call(listener, [&](const Context& context, const OnCaller& on_caller) {
          return train_on(workers_of(host, on_caller), table, options, context, valid, sampling);
        }));
      },
      "workers"_a, "table"_a, "options"_a, "valid"_a.none(), "listener"_a, "sample"_a = nb::none());
  module.def(
      "tune_on",
      [](nb::handle host, const Table& table, const Options& options, const Table* valid,
         const Listener& listener, const std::vector<std::string>& sweeps) {
        return tuned(call(listener, [&](const Context& context, const OnCaller& on_caller) {
          return tune_on(workers_of(host, on_caller), table, options, sweeps, context, valid);
        }));
      },
      "workers"_a, "table"_a, "options"_a, "valid"_a.none(), "listener"_a, "sweeps"_a);
}

}  // namespace tabmlp::python
