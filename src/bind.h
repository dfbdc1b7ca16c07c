// What the bindings share. Only they see R.

#ifndef LEVNET_BIND_H_
#define LEVNET_BIND_H_

#include <Rcpp.h>

#include <functional>
#include <string>
#include <vector>

#include "diagnostics/tangent.h"
#include "parallel/parallel_for.h"
#include "search/candidate.h"

namespace levnet::bind {

// Views of R's memory. The R object must be of type double, and outlive the view.
Eigen::Map<const Matrix> view_matrix(SEXP matrix);
Eigen::Map<const Vector> view_vector(SEXP vector);

Rcpp::NumericVector to_r(const Vector& vector);
Rcpp::NumericMatrix to_r(const Matrix& matrix);
Rcpp::List to_r(const std::vector<Candidate>& candidates);
Rcpp::List to_r(const RankAnalysis& analysis);

NetworkShape read_shape(const Rcpp::List& shape, Index n_inputs, Index n_parameters);
Penalty read_penalty(const Rcpp::List& penalty);
SearchOptions read_search_options(const Rcpp::List& options);

// Runs work on threads while R's thread reports progress and watches for an interrupt.
class Runner {
 public:
  // `runtime` holds `kernel`, `threads` and `report`, a function of the tasks finished.
  explicit Runner(const Rcpp::List& runtime);

  const Context& context() const { return context_; }

  void for_each(Index count, const std::function<void(Index)>& task);

  template <typename Work>
  auto run(const Work& work) {
    decltype(work()) result;
    for_each(1, [&](Index /*task*/) { result = work(); });
    return result;
  }

 private:
  Context context_;
  Schedule schedule_;
};

}  // namespace levnet::bind

#endif  // LEVNET_BIND_H_
