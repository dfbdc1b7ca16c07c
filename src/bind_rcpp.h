// What goes back to R: results, calls of its functions, and checks for an interrupt. Rcpp is slow
// to compile, so it stays behind this header.

#ifndef LEVNET_BIND_RCPP_H_
#define LEVNET_BIND_RCPP_H_

#include <functional>
#include <vector>

#include "bind_input.h"
#include "diagnostics/leave_one_out.h"
#include "diagnostics/tangent.h"
#include "parallel/parallel_for.h"
#include "search/candidate.h"

namespace levnet::bind {

// These are not protected from R's collector: return them at once.
SEXP to_r(const Vector& vector);
SEXP to_r(const Matrix& matrix);
SEXP to_r(const std::vector<const Kernels*>& kernels);
SEXP to_r(const std::vector<Candidate>& candidates);
// A list of the `minima`, of some matrices by name, and of any `tangent`.
SEXP to_r(const std::vector<Candidate>& minima,
          const std::vector<std::pair<const char*, Matrix>>& others,
          const RankAnalysis* tangent = nullptr);
SEXP to_r(const Tangent& tangent);
SEXP to_r(const RankAnalysis& analysis);
SEXP to_r(const LeaveOneOut& loo, const Vector& withdrawn_residuals);

// function(theta), which must have this size. For R's thread only.
Matrix call_for_matrix(SEXP function, const Vector& theta, Index rows, Index columns);

// Runs work on threads while R's thread reports progress and watches for an interrupt.
class Runner {
 public:
  // `runtime` holds `threads`, any `kernel` but the fastest, and `report`, a function of the tasks
  // finished that says whether time is up.
  explicit Runner(const Input& runtime);

  const Context& context() const { return context_; }

  // For work that calls R, which then sees an interrupt by itself.
  void stay_on_this_thread() { schedule_.threads = 0; }

  // The tasks before these are reported as finished.
  void for_each(Range tasks, const std::function<void(Index)>& task);
  void for_each(Index count, const std::function<void(Index)>& task) {
    for_each(Range{0, count}, task);
  }

  template <typename Work>
  auto run(const Work& work) {
    decltype(work()) result;
    for_each(1, [&](Index /*task*/) { result = work(); });
    return result;
  }

 private:
  Context context_;
  Schedule schedule_;
  Index finished_before_ = 0;
};

}  // namespace levnet::bind

#endif  // LEVNET_BIND_RCPP_H_
