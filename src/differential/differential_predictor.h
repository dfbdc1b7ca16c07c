#ifndef LEVNET_DIFFERENTIAL_DIFFERENTIAL_PREDICTOR_H_
#define LEVNET_DIFFERENTIAL_DIFFERENTIAL_PREDICTOR_H_

#include <deque>
#include <mutex>

#include "differential/system.h"
#include "predictor/formula.h"

namespace levnet {

// The rows of one course, in the order of their `times`.
struct Visits {
  Index course;
  std::vector<Index> rows;
  std::vector<double> times;
};

// For the courses that some row has. A row with NaN has none.
std::vector<Visits> plan_visits(const VectorView& courses, const VectorView& times);

// A formula in the states of a compiled system. It runs on any thread.
class DifferentialPredictor final : public Formula {
 public:
  // After the columns of the `output` tape come each row's time, its course, and the number of its
  // response. That tape has the parameters of the system's own.
  DifferentialPredictor(std::shared_ptr<const System> system, std::shared_ptr<const Program> output,
                        const MatrixView& columns, const Accuracy& accuracy,
                        const Context& context);

  const System& system() const { return *system_; }
  const Program& output() const { return *output_; }
  double time(Index row) const { return columns()(row, columns().cols() - 3); }
  double course(Index row) const { return columns()(row, columns().cols() - 2); }
  double response(Index row) const { return columns()(row, columns().cols() - 1); }

  double inaccuracy() const override { return by_differences_ ? 1e-6 : 100 * accuracy_.tolerance; }
  double value_error() const override { return accuracy_.tolerance; }

  void values(const Vector& theta, Range rows, double* out) const override;
  void derivatives(const Vector& theta, Range rows, double* out, Panel z) const override;
  void basis(const Vector& theta, const std::vector<Index>& /*linear*/, Range rows, double* out,
             Panel /*z*/) const override {
    values(theta, rows, out);
  }
  std::shared_ptr<const Formula> on_rows(const std::vector<Index>& rows) const override;
  std::shared_ptr<const Formula> rough() const override;
  double cost(Index n_columns) const override;

 private:
  // A course serves many blocks of rows, so the latest solutions are kept. Their `numbers` have the
  // values, and then any derivatives, in columns.
  struct Solution {
    Vector theta;
    bool derived = false;
    std::mutex mutex;
    Matrix numbers;
  };

  std::vector<Index> parameters_of(const Visits& visits) const;
  std::shared_ptr<const Solution> solution(const Vector& theta, bool derived) const;
  void solve(const Vector& theta, const Visits& visits, const std::vector<Index>& directions,
             Matrix& numbers) const;
  void differences(const Vector& theta, const Visits& visits, const std::vector<Index>& directions,
                   Matrix& numbers) const;

  std::shared_ptr<const System> system_;
  std::shared_ptr<const Program> output_;
  Accuracy accuracy_;
  bool by_differences_;
  std::vector<Visits> visits_;
  // For each of those, the parameters that it depends on.
  std::vector<std::vector<Index>> directions_;
  mutable std::mutex mutex_;
  mutable std::deque<std::shared_ptr<Solution>> latest_;
};

}  // namespace levnet

#endif  // LEVNET_DIFFERENTIAL_DIFFERENTIAL_PREDICTOR_H_
