#ifndef LEVNET_DIFFERENTIAL_INTEGRATOR_H_
#define LEVNET_DIFFERENTIAL_INTEGRATOR_H_

#include <vector>

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// The right side of dy/dt = f(t, y). A value of y or f has a column for each state, which holds the
// state and then its sensitivities.
class Rates {
 public:
  virtual ~Rates() = default;

  virtual void evaluate(double time, const double* y, double* f) = 0;
  // df/dy for the states alone, where the rates are `f`.
  virtual Matrix jacobian(double time, const Matrix& y, const Matrix& f) = 0;
};

// Extrapolation of Bader and Deuflhard's linearly implicit midpoint rule, with its order and its
// steps under error control. Where the system is not stiff the Jacobian is left out, which gives
// the method of Gragg, Bulirsch and Stoer. The whole Jacobian is block triangular, so all the
// sensitivities share one inverse with the states.
class Integrator {
 public:
  // `units` has, for each sensitivity, the reciprocal of its parameter's size. It gives up after
  // `budget` tries of a step.
  Integrator(Rates& rates, Index n_states, const Vector& units, double tolerance, Index budget,
             const Context& context);

  // Carries y on to the time `to`, over which the rates are smooth. False if it gave up.
  bool advance(double from, double to, Matrix& y);

 private:
  // The `error` of a try over what is allowed, and the `columns` of the table that it took.
  struct Try {
    double error;
    int columns;
  };

  void evaluate(double elapsed, const Matrix& y, Matrix& f);
  void choose_rule(double elapsed, double step, const Matrix& y);
  void solve_implicit(double h);
  int substeps(int column) const;
  void midpoint(double elapsed, double step, int count, const Matrix& y);
  double error_of(const Matrix& y, const Matrix& better, const Matrix& worse, Index rows) const;
  Try try_step(double elapsed, double step, const Matrix& y);
  double growth(const Try& last) const;
  double take_step(double elapsed, Matrix& y);

  Rates& rates_;
  const Context& context_;
  Vector units_;
  double tolerance_;
  Index budget_;
  // How many columns a step of the best length takes.
  int usual_columns_;
  double step_ = kInfinity;
  bool stiff_ = false;
  double from_ = 0;
  double span_ = 0;
  // The largest size that each value has had.
  Matrix peaks_;
  Matrix jacobian_;
  // For each state, the derivative of the sensitivities' rates in it.
  std::vector<Matrix> couplings_;
  // Of I - h J, transposed.
  Matrix inverse_;
  Matrix first_rates_;
  Matrix rates_now_;
  Matrix change_;
  Matrix point_;
  Matrix room_;
  std::vector<Matrix> table_;
};

}  // namespace levnet

#endif  // LEVNET_DIFFERENTIAL_INTEGRATOR_H_
