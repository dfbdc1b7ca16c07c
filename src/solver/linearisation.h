#ifndef LEVNET_SOLVER_LINEARISATION_H_
#define LEVNET_SOLVER_LINEARISATION_H_

#include <memory>
#include <vector>

#include "algebra/triangle.h"
#include "model/model.h"

namespace levnet {

// The matrix H of the quadratic model of the loss.
enum class Hessian {
  // Z'Z, formed: the fastest, but blind beyond a condition number of 1e8.
  kNormalEquations,
  // Z'Z, as the triangle of a QR of Z.
  kOrthogonal,
  // Z'Z and the model's second derivatives: converges quadratically however large the residuals.
  kExact,
};

// The loss near a point: loss(theta + d) = loss - 2 d'Z'r + d'H d.
class Linearisation {
 public:
  Linearisation(const Model& model, Hessian hessian);

  // False if the Jacobian is not finite. H only steers the step, so where at least `added` will be
  // put on its diagonal, rounding errors well below that do no harm.
  bool update(const Evaluation& at, const Vector& added);
  // Whether the model has its own way to Z'Z.
  bool has_shortcut() const { return parts_.front().shortcut != nullptr; }

  // Z'r
  const Vector& descent() const { return parts_.front().descent; }
  // The diagonal of Z'Z.
  const Vector& column_squares() const { return column_squares_; }

  // Factorises H + diag(diagonal). False unless that is positive definite.
  bool factorise(const Vector& diagonal);
  Triangle& factor() { return factor_; }

 private:
  // What one slab of rows contributes, and the room that it needs.
  struct Part {
    std::unique_ptr<NormalEquations> shortcut;
    Matrix block;
    Eigen::MatrixXf single_blocks;
    // The lower triangle of H or, for kOrthogonal, of its factor.
    Matrix matrix;
    Vector descent;
  };

  bool allows_single_precision(const Vector& added) const;
  void form_gram(const Evaluation& at, bool single);
  void form_normal_equations(const Evaluation& at, Range slab, Part& part) const;
  void form_in_single_precision(const Evaluation& at, Range slab, Part& part) const;
  void absorb_slab(const Evaluation& at, Range slab, Part& part, Triangle& triangle) const;
  void form_triangle(const Evaluation& at);

  const Model& model_;
  Hessian hessian_;
  Index order_;
  // The rows that are cut into slabs. A shortcut takes all the rows of an observation together.
  Index n_rows_;
  // The first ends up with the totals.
  std::vector<Part> parts_;
  Vector column_squares_;
  Triangle factor_;
};

}  // namespace levnet

#endif  // LEVNET_SOLVER_LINEARISATION_H_
