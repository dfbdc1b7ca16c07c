#ifndef LEVNET_MODEL_MODEL_H_
#define LEVNET_MODEL_MODEL_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// A model at one value of its parameters.
struct Evaluation {
  Vector theta;
  // sqrt(w) (y - f), padded.
  Vector residuals;
  // Their sum of squares. It is not finite where the model is not.
  double loss = kNotANumber;
  // Whatever the model's derivatives can reuse.
  Vector cache;
};

// Bounds on the parameters. Equal bounds hold one fixed.
struct Box {
  Vector lower;
  Vector upper;

  Vector clamp(const Vector& theta) const { return theta.cwiseMax(lower).cwiseMin(upper); }
  bool contains(const Vector& theta) const { return clamp(theta) == theta; }
  // Whether parameter j sits on a bound that a move in this direction would cross.
  bool blocks(const Vector& theta, Index j, double direction) const {
    return (direction <= 0 && theta[j] <= lower[j]) || (direction >= 0 && theta[j] >= upper[j]);
  }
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
  // The sum of squares of the weighted response, which sets the size of rounding errors.
  virtual double response_squares() const = 0;
  virtual const Box* box() const { return nullptr; }

  // Fills in the rest of `at` from its theta.
  virtual void evaluate(Evaluation& at) const = 0;
  // Writes one block of Z, with zeros in the rows that pad it.
  virtual void jacobian(const Evaluation& at, Range rows, Panel z) const = 0;

  // Second derivatives are optional, and false means that the model has none.
  // Z'f_vv, where f_vv is the second derivative of sqrt(w) f along `direction`.
  virtual bool bend(const Evaluation& /*at*/, const Vector& /*direction*/, Vector& /*out*/) const {
    return false;
  }
  // Turns the lower triangle of Z'Z into that of Z'Z - sum_i r_i Hessian(sqrt(w_i) f_i).
  virtual bool subtract_curvature(const Evaluation& /*at*/, Matrix& /*gram*/) const {
    return false;
  }

  const Context& context() const { return context_; }

  double data_loss(const Evaluation& at) const {
    return at.residuals.head(n_observations()).squaredNorm();
  }

  Evaluation evaluated_at(const VectorView& theta) const {
    Evaluation at;
    at.theta = theta;
    evaluate(at);
    return at;
  }

  // Calls visit(rows) with each block of Z in `z`, a row_block().
  template <typename Visit>
  void for_each_block(const Evaluation& at, Matrix& z, const Visit& visit) const {
    context_.in_steps(n_rows(), kBlockRows, [&](Range rows) {
      jacobian(at, rows, panel(z));
      visit(rows);
    });
  }

 private:
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_MODEL_H_
