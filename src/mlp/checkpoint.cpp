#include "mlp/checkpoint.h"

#include <zlib.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/files.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

constexpr int kFormatVersion = 1;

std::string fingerprint_of(const Dataset& dataset, const Plan& plan) {
  uLong crc = 0;
  const auto add = [&](const auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    if (!bytes.empty())
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  add(recipe_text(without_run_options(dataset.options)));
  add(dataset.inputs.dense.values);
  add(dataset.inputs.levels.values);
  add(dataset.inputs.sparse.entries);
  add(dataset.labels.actual.values);
  add(dataset.labels.weights);
  for (const Split& split : dataset.splits) {
    add(split.train);
    add(split.valid);
  }
  return fmt::format("{} members, {:08x}", plan.learners.size(), crc);
}

}  // namespace

Checkpoint::Checkpoint(std::string path, const Dataset& dataset, Plan& plan,
                       std::vector<EarlyStopping>& stoppings)
    : path_(std::move(path)),
      plan_(plan),
      stoppings_(stoppings),
      fingerprint_(fingerprint_of(dataset, plan)) {
  if (!std::filesystem::exists(path_)) return;
  const std::string bytes = read_file(path_);
  try {
    Archive::load(bytes, "checkpoint", kFormatVersion,
                  [&](Archive& archive) { transfer(archive); });
  } catch (const Error& error) {
    fail("cannot resume from {}: {}; delete it, or name another --checkpoint", path_, error.what());
  }
}

void Checkpoint::save() {
  const Clock::time_point start = Clock::now();
  write_file(path_, Archive::save("checkpoint", kFormatVersion,
                                  [&](Archive& archive) { transfer(archive); }));
  const Clock::time_point end = Clock::now();
  due_ = end + std::max<Clock::duration>(std::chrono::seconds(1), 20 * (end - start));
}

void Checkpoint::transfer(Archive& archive) {
  std::string fingerprint = fingerprint_;
  archive("fingerprint", fingerprint);
  if (fingerprint != fingerprint_)
    fail("it is from a run with other data or options, or one whose time limit left settings out");
  for (std::size_t index = 0; index < stoppings_.size(); ++index) {
    LearnerState& state = plan_.learners[index].state;
    const std::size_t size = state.weights.size();
    archive(fmt::format("learner{}", index), state);
    archive(fmt::format("watch{}", index), stoppings_[index]);
    archive.require(state.weights.size() == size && state.first_moments.size() == size &&
                        state.second_moments.size() == size && state.step >= 0,
                    "state");
  }
}

}  // namespace tabmlp
