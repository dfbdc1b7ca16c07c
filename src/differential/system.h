// Differential equations, and the experiments on which they are run.

#ifndef LEVNET_DIFFERENTIAL_SYSTEM_H_
#define LEVNET_DIFFERENTIAL_SYSTEM_H_

#include <functional>
#include <memory>
#include <optional>

#include "differential/integrator.h"
#include "predictor/tape_predictor.h"

namespace levnet {

// A *course* is one solution from its initial values. It is cut into *segments*, over each of which
// the inputs are constant, and at the start of which any doses are added.
struct Courses {
  // The first segment of each course, and then one past the last.
  std::vector<Index> firsts;
  // These have a row for each segment. The `columns` are those of the tape.
  Vector starts;
  Matrix doses;
  Matrix columns;

  Index size() const { return static_cast<Index>(firsts.size()) - 1; }
};

// The equations on one course at a time, for one thread.
class Equations : public Rates {
 public:
  virtual void enter(Index segment) = 0;
  // In the first segment.
  virtual void start(double time, Matrix& y) = 0;
  // Times in this segment at which a rate may jump.
  virtual std::vector<double> switches() const { return {}; }
};

struct System {
  Index n_states;
  Courses courses;
  // Its tape takes theta, the states and the time as parameters, and gives the rates and then the
  // initial values. Without one, `call` gives them from the segment, the time and the states.
  std::optional<Program> program;
  std::function<Vector(const Vector&)> call;

  // With the sensitivities in those parameters. The arguments must outlive it.
  std::unique_ptr<Equations> equations(const Vector& theta,
                                       const std::vector<Index>& directions) const;
  // Whether a rate jumps at a moment that depends on theta. The sensitivities' equations miss that.
  bool has_moving_jumps() const;
};

// The relative errors allowed in a step, and the steps allowed for a course and for each stop.
struct Accuracy {
  double tolerance;
  Index steps;
  Index steps_per_stop;
};

constexpr Accuracy kFullAccuracy = {1e-10, 10000, 100};
constexpr Accuracy kRoughAccuracy = {1e-4, 100, 3};

// Calls visit(k, y) at each of the rising `times`, until the integration fails. A dose at the start
// is part of the initial value, and a later one comes just after any visit at its time.
void run_course(const System& system, Index course, const Vector& theta,
                const std::vector<Index>& directions, const std::vector<double>& times,
                const Accuracy& accuracy, const Context& context,
                const std::function<void(Index, const Matrix&)>& visit);

}  // namespace levnet

#endif  // LEVNET_DIFFERENTIAL_SYSTEM_H_
