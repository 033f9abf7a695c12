#include "mlp/learner.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/random.h"

namespace tabmlp {
namespace {

using std::numbers::pi;

enum Stream : std::uint8_t { kOrderStream, kNoiseStream };

}  // namespace

double Learner::flops_per_row() const {
  double products = static_cast<double>(network.embedded() - network.inputs()) *
                    network.outputs_of(0);  // fixed inputs need no gradient
  for (int layer = 0; layer < network.layers(); ++layer) {
    products += 3.0 * network.inputs_of(layer) * network.outputs_of(layer);
  }
  return 2 * products;
}

void Learner::order_pass(std::int64_t pass, std::vector<std::uint32_t>& order) const {
  order = rows;
  if (!regimen.shuffle || batch_rows() == rows.size()) return;
  Random(derive_seed(derive_seed(seed, kOrderStream), pass)).shuffle(std::span(order));
}

StepPlan Learner::plan(std::int64_t step) const {
  const std::int64_t per_epoch = steps_per_epoch();
  const std::int64_t per_pass = steps_over(rows.size());
  StepPlan plan;
  plan.pass = visit.pass + (step - visit.step) / per_pass;
  plan.first = static_cast<std::size_t>((step - visit.step) % per_pass) * batch_rows();
  plan.rows = std::min(batch_rows(), rows.size() - plan.first);
  plan.noise_seed = derive_seed(derive_seed(seed, kNoiseStream), step);

  const std::int64_t whole_epochs = step / per_epoch;
  const auto epoch = static_cast<double>(whole_epochs);
  const auto total = static_cast<double>(state.total_steps);
  const auto done = static_cast<double>(step + 1);
  double rate = state.rate_scale;
  double fade = 1;
  switch (regimen.schedule) {
    case Schedule::constant:
    case Schedule::plateau: break;
    case Schedule::inverse: rate /= std::pow(epoch + 1, regimen.schedule_power); break;
    case Schedule::cosine:
      rate *= (1 + std::cos(pi * epoch * static_cast<double>(per_epoch) / total)) / 2;
      break;
    case Schedule::cycles:
    case Schedule::ramp: {
      const double t = (done - 0.5) / total;
      rate *= regimen.schedule == Schedule::ramp
                  ? std::min(t / 0.1, (1 - t) / 0.9)
                  : (1 - std::cos(2 * pi * std::log2(1 + 15 * t))) / 2;
      if (t > 0.5) fade = (1 + std::cos(pi * (2 * t - 1))) / 2;
    }
  }
  plan.rate = regimen.rate * rate;
  plan.decay = regimen.decay * fade / static_cast<double>(regimen.as_scikit_learn ? plan.rows : 1);
  plan.dropout = static_cast<float>(regimen.dropout * fade);
  plan.l1_total = done * regimen.rate * regimen.l1;
  if (regimen.optimizer == Optimizer::adam || regimen.optimizer == Optimizer::adamw) {
    const double updates = done + static_cast<double>(regimen.earlier_steps);
    plan.first_correction = 1 - std::pow(regimen.beta1, updates);
    plan.second_correction = std::sqrt(1 - std::pow(regimen.beta2, updates));
  }
  return plan;
}

UpdateRule Learner::rule(const StepPlan& plan, std::size_t block) const {
  const BlockFactors& factors = regimen.factors[block];
  const double decay = plan.decay * factors.decay;
  const bool decoupled = regimen.optimizer >= Optimizer::adamw;
  const auto narrow = [](double value) { return static_cast<float>(value); };
  return {
      .optimizer = regimen.optimizer,
      .nesterov = regimen.nesterov,
      .rate = narrow(plan.rate * factors.rate * plan.second_correction / plan.first_correction),
      .keep = narrow(decoupled ? std::max(0.0, 1 - plan.rate * decay) : 1),
      .l2 = narrow(decoupled ? 0 : decay),
      .l1_total = narrow(plan.l1_total * factors.decay),
      .beta1 = narrow(regimen.beta1),
      .one_minus_beta1 = narrow(1 - regimen.beta1),
      .beta2 = narrow(regimen.beta2),
      .one_minus_beta2 = narrow(1 - regimen.beta2),
      .epsilon = narrow(regimen.epsilon * (regimen.as_scikit_learn ? 1 : plan.second_correction))};
}

void fields(Archive& archive, BlockFactors& factors) {
  archive("rate", factors.rate);
  archive("decay", factors.decay);
}

void fields(Archive& archive, Regimen& regimen) {
  archive("loss", regimen.objective.loss);
  archive("huber_delta", regimen.objective.huber_delta);
  archive("optimizer", regimen.optimizer);
  archive("rate", regimen.rate);
  archive("decay", regimen.decay);
  archive("l1", regimen.l1);
  archive("beta1", regimen.beta1);
  archive("beta2", regimen.beta2);
  archive("epsilon", regimen.epsilon);
  archive("nesterov", regimen.nesterov);
  archive("clip_norm", regimen.clip_norm);
  archive("schedule", regimen.schedule);
  archive("schedule_power", regimen.schedule_power);
  archive("factors", regimen.factors);
  archive("dropout", regimen.dropout);
  archive("lookup_dropout", regimen.lookup_dropout);
  archive("lazy", regimen.lazy);
  archive("rough", regimen.rough);
  archive("batch_size", regimen.batch_size);
  archive("shuffle", regimen.shuffle);
  archive("whole_batches", regimen.whole_batches);
  archive("keep_outputs", regimen.keep_outputs);
  archive("as_scikit_learn", regimen.as_scikit_learn);
  archive("earlier_steps", regimen.earlier_steps);
}

void fields(Archive& archive, LearnerState& state) {
  archive("weights", state.weights);
  archive("first_moments", state.first_moments);
  archive("second_moments", state.second_moments);
  archive("step", state.step);
  archive("total_steps", state.total_steps);
  archive("rate_scale", state.rate_scale);
  archive("loss_sum", state.loss_sum);
  archive("loss_rows", state.loss_rows);
  archive("seen_rows", state.seen_rows);
  archive("seen_outputs", state.seen_outputs);
}

}  // namespace tabmlp
