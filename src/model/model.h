#ifndef LEVNET_MODEL_MODEL_H_
#define LEVNET_MODEL_MODEL_H_

#include <memory>
#include <optional>

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// The unknowns that a mixed model has beside theta. They are empty for any other model.
struct Latent {
  // The variances of the random effects, and the effects themselves.
  Vector components;
  Vector effects;
  // log |V|, where the noise has the covariance s^2 V.
  double log_volume = 0;
};

// What a model that wraps another keeps of an evaluation.
struct Workings {
  virtual ~Workings() = default;
};

// A model at one value of its parameters.
struct Evaluation {
  Vector theta;
  Latent latent;
  // sqrt(w) (y - f), padded.
  Vector residuals;
  // Their sum of squares, or a deviance. It is not finite where the model is not.
  double loss = kNotANumber;
  // The part of the loss that comes from the data, not from a penalty.
  double data_loss = kNotANumber;
  // What the derivatives reuse: the predictor's own, and the loss's own about the means.
  Vector cache;
  Matrix means;
  std::shared_ptr<const Workings> workings;
};

// A smaller gain in -2 log likelihood is lost in its rounding.
constexpr double kExactGain = 1e-7;

struct Tuning {
  // In -2 log likelihood.
  double least_gain;
  // Whether the decay is tuned too, and may follow the variances.
  bool relative_decay;
};

// Bounds on the parameters. Equal bounds hold one fixed, and its column of Z is then 0.
struct Box {
  Vector lower;
  Vector upper;
  // The bounds are part of the model, so a parameter that rests on one spends no degree of freedom.
  bool binding = false;

  Vector clamp(const Vector& theta) const { return theta.cwiseMax(lower).cwiseMin(upper); }
  bool contains(const Vector& theta) const { return clamp(theta) == theta; }
  bool holds(Index j) const { return lower[j] == upper[j]; }
  // Whether the diagnostics take parameter j as fixed.
  bool pins(const Vector& theta, Index j) const {
    return holds(j) || (binding && blocks(theta, j, 0));
  }
  // Whether parameter j sits on a bound that a move in this direction would cross.
  bool blocks(const Vector& theta, Index j, double direction) const {
    return (direction <= 0 && theta[j] <= lower[j]) || (direction >= 0 && theta[j] >= upper[j]);
  }
};

// A leverage nearer to 1 is taken as 1. This is its error at a condition number of 1e6.
constexpr double kLeastRemainder = 1e-10;

// r / (1 - h). It is NaN where h is 1: no other row says anything about that one.
inline Vector divide_by_remainder(const VectorView& residuals, const VectorView& leverages) {
  const auto remainders = 1 - leverages.array();
  return (remainders.abs() < kLeastRemainder).select(kNotANumber, residuals.array() / remainders);
}

// A model's own way to Z'Z and Z'r, with the room that it needs. Each thread has its own.
class NormalEquations {
 public:
  virtual ~NormalEquations() = default;

  // Writes Z'r and the lower triangle of Z'Z, over all the rows of some observations. If `single`,
  // Z'Z need have only single precision.
  virtual void form(const Evaluation& at, Range observations, bool single, Matrix& gram,
                    Vector& descent) = 0;
};

// A least-squares problem. Z is the Jacobian of sqrt(w) f. It is only ever seen in blocks of
// kBlockRows rows. Threads share a model, so all that varies is in the Evaluation.
class Model {
 public:
  explicit Model(const Context& context) : context_(context) {}
  virtual ~Model() = default;

  // The rows of the data come first. A penalty that is a sum of squares may add rows after them.
  virtual Index n_observations() const = 0;
  virtual Index n_rows() const { return n_observations(); }
  virtual Index n_parameters() const = 0;
  // Whether the outputs are linear in theta.
  virtual bool is_linear() const { return false; }
  // How far rounding alone may move the loss.
  virtual double rounding_error(const Evaluation& at) const = 0;
  // The variance of a residual, unless it is to be estimated.
  virtual std::optional<double> dispersion() const = 0;
  // How many of the observations say as much as one with an independent error would.
  virtual double redundancy(const Evaluation& /*at*/) const { return 1; }
  // The smallest fitted probability or count, which separation drives to 0.
  virtual double least_mean(const Evaluation& at) const = 0;
  virtual const Box* box() const { return nullptr; }
  // The relative error of Z, if it is more than rounding.
  virtual double inaccuracy() const { return 0; }

  // Fills in the rest of `at` from its theta.
  virtual void evaluate(Evaluation& at) const = 0;
  // Writes one block of Z, with zeros in the rows that pad it.
  virtual void jacobian(const Evaluation& at, Range rows, Panel z) const = 0;

  // A model may know shorter ways than through the blocks of Z. Null and empty mean that it does
  // not.
  virtual std::unique_ptr<NormalEquations> normal_equations() const { return nullptr; }
  // The squared norm of each row of Z root.
  virtual Vector squared_norms(const Evaluation& /*at*/, const Matrix& /*root*/) const {
    return {};
  }

  // Second derivatives are optional, and false means that the model has none.
  // Z'f_vv, where f_vv is the second derivative of sqrt(w) f along `direction`.
  virtual bool bend(const Evaluation& /*at*/, const Vector& /*direction*/, Vector& /*out*/) const {
    return false;
  }
  // Turns the lower triangle of Z'Z into that of Z'Z - sum_i r_i Hessian(sqrt(w_i) f_i).
  virtual bool subtract_curvature(const Evaluation& /*at*/, Matrix& /*gram*/) const {
    return false;
  }

  // Moves the components of `at` to the likeliest on its tangent model. False if they stay.
  virtual bool has_variances() const { return false; }
  virtual bool tune_variances(Evaluation& /*at*/, Vector& /*decay*/,
                              const Tuning& /*tuning*/) const {
    return false;
  }

  virtual double largest_leverage() const { return 1; }
  // From a value for each row of Z to one for each observation.
  virtual Vector per_observation(const Vector& by_row) const {
    return by_row.head(n_observations());
  }
  // Each observation's residual from the fit without it, to first order, given root root' = A^-1.
  virtual Vector withdrawn_residuals(const Evaluation& at, const Matrix& /*root*/,
                                     const Vector& leverages) const {
    return divide_by_remainder(at.residuals.head(n_observations()), leverages);
  }

  const Context& context() const { return context_; }

  Evaluation evaluated_at(const VectorView& theta) const {
    Evaluation at;
    at.theta = theta;
    evaluate(at);
    return at;
  }

  // At the nearest point within the bounds.
  Evaluation started_at(const Vector& theta) const {
    return evaluated_at(box() != nullptr ? box()->clamp(theta) : theta);
  }

  // Calls visit(rows) with each block of a slab of Z in `z`, a row_block().
  template <typename Visit>
  void for_each_block(const Evaluation& at, Range slab, Matrix& z, const Visit& visit) const {
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      jacobian(at, rows, panel(z));
      visit(rows);
    });
  }

 private:
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_MODEL_H_
