// The losses and their derivatives, written once for every device. mlp/formulas-inl.h includes
// this file, and says what the value type T must offer.

// The loss of one output z against its target y, and its derivative with respect to z.
template <class T>
TABMLP_FORMULA WithDerivative<T> output_loss(const Objective& objective, T z, T y) {
  const T error = z - y;
  switch (objective.loss) {
    case Loss::mse: return {error * error, error + error};
    case Loss::mae: return {abs(error), select(error > 0.F, 1.F, select(error < 0.F, -1.F, 0.F))};
    case Loss::huber: {
      const T clipped = min(max(error, -objective.parameter), objective.parameter);
      return {clipped * fma(clipped, -0.5F, error), clipped};
    }
    case Loss::pinball: {
      const T derivative = select(error > 0.F, 1.F - objective.parameter, -objective.parameter);
      return {error * derivative, derivative};
    }
    case Loss::poisson: {
      // Past e^40 the loss goes on as a straight line, so that Adam's squares stay finite.
      const T capped = min(z, 40.F);
      const T mean = exp(capped);
      return {fma(mean, z - capped, mean) - y * z, mean - y};
    }
    case Loss::gamma: {
      // This goes on as a straight line at both ends, for the same reason.
      const T capped = min(max(z, -20.F), 20.F);
      const T ratio = y * exp(-capped);
      return {fma(1.F - ratio, z - capped, capped + ratio), 1.F - ratio};
    }
    case Loss::tweedie: {
      const float power = objective.parameter;
      const T capped = min(max(z, kLeastTweedieOutput), 20.F);
      const T rising = exp(capped * (2 - power));
      const T falling = y * exp(capped * (1 - power));
      const T derivative = select(z < capped, min(rising - falling, 0.F), rising - falling);
      return {fma(derivative, z - capped, rising / (2 - power) + falling / (power - 1)),
              derivative};
    }
    case Loss::binary_cross_entropy: {
      const WithDerivative<T> soft = softplus(z);
      return {soft.value - y * z, soft.derivative - y};
    }
    case Loss::perceptron: {
      const T sign = fma(y, 2.F, -1.F);
      return {max(-sign * z, 0.F), select(sign * z > 0.F, 0.F, -sign)};
    }
    // Softmax couples the outputs of a row, so each back end has a loop of its own for it.
    case Loss::cross_entropy: break;
  }
  return {NAN, NAN};
}
