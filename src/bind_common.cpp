#include <stdexcept>

#include "bind.h"
#include "diagnostics/leave_one_out.h"

namespace levnet::bind {
namespace {

const char* stop_name(Stop stop) {
  switch (stop) {
    case Stop::kStationary:
      return "stationary";
    case Stop::kSmallProgress:
      return "small_progress";
    case Stop::kExactFit:
      return "exact_fit";
    case Stop::kIterationLimit:
      return "iteration_limit";
    case Stop::kEarlyStop:
      return "early_stop";
    case Stop::kNotFinite:
      break;
  }
  return "not_finite";
}

const Kernels& kernels_named(const std::string& name) {
  for (const Kernels* kernels : supported_kernels()) {
    if (name == kernels->name) {
      return *kernels;
    }
  }
  throw std::invalid_argument("This processor cannot run the kernels " + name + ".");
}

void require_double(SEXP values) {
  if (TYPEOF(values) != REALSXP) {
    throw std::invalid_argument("The core needs numbers of type double.");
  }
}

}  // namespace

Eigen::Map<const Matrix> view_matrix(SEXP matrix) {
  require_double(matrix);
  return {REAL(matrix), Rf_nrows(matrix), Rf_ncols(matrix)};
}

Eigen::Map<const Vector> view_vector(SEXP vector) {
  require_double(vector);
  return {REAL(vector), Rf_xlength(vector)};
}

Rcpp::NumericVector to_r(const Vector& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

Rcpp::NumericMatrix to_r(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.data()};
}

// One column per field, so that R does no work per candidate.
Rcpp::List to_r(const std::vector<Candidate>& candidates) {
  const auto count = static_cast<R_xlen_t>(candidates.size());
  Rcpp::List theta(count);
  Rcpp::List decays(count);
  Rcpp::List training_curve(count);
  Rcpp::List validation_curve(count);
  Rcpp::IntegerVector iterations(count);
  Rcpp::CharacterVector stop(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    theta[i] = to_r(candidates[i].theta);
    decays[i] = to_r(candidates[i].decay);
    if (!candidates[i].training_curve.empty()) {
      training_curve[i] = candidates[i].training_curve;
      validation_curve[i] = candidates[i].validation_curve;
    }
    iterations[i] = candidates[i].summary.iterations;
    stop[i] = stop_name(candidates[i].summary.stop);
  }
  Rcpp::List columns =
      Rcpp::List::create(Rcpp::Named("theta") = theta, Rcpp::Named("decays") = decays,
                         Rcpp::Named("iterations") = iterations, Rcpp::Named("stop") = stop,
                         Rcpp::Named("training_curve") = training_curve,
                         Rcpp::Named("validation_curve") = validation_curve);
  const auto add_column = [&](const char* name, double Candidate::*field) {
    Rcpp::NumericVector column(count);
    for (R_xlen_t i = 0; i < count; ++i) {
      column[i] = candidates[i].*field;
    }
    columns.push_back(column, name);
  };
  add_column("loss", &Candidate::loss);
  add_column("validation_loss", &Candidate::validation_loss);
  add_column("implicit_decay", &Candidate::implicit_decay);
  add_column("edf", &Candidate::edf);
  add_column("rank", &Candidate::rank);
  add_column("condition", &Candidate::condition);
  add_column("log_determinant", &Candidate::log_determinant);
  add_column("max_leverage", &Candidate::max_leverage);
  add_column("n_undefined", &Candidate::n_undefined);
  add_column("loo_rmse", &Candidate::loo_rmse);
  add_column("least_mean", &Candidate::least_mean);
  add_column("mu", &Candidate::mu);
  return columns;
}

Rcpp::List to_r(const RankAnalysis& analysis) {
  const Tangent& tangent = analysis.tangent;
  const Vector& naive = analysis.naive_leverages;
  return Rcpp::List::create(
      Rcpp::Named("rank") = static_cast<int>(tangent.rank),
      Rcpp::Named("condition") = tangent.condition, Rcpp::Named("root") = to_r(tangent.root),
      Rcpp::Named("leverages") = to_r(tangent.leverages),
      Rcpp::Named("singular_values") = to_r(analysis.singular_values),
      Rcpp::Named("undetermined_share") = to_r(analysis.undetermined_share),
      Rcpp::Named("naive_range") = Rcpp::NumericVector::create(naive.minCoeff(), naive.maxCoeff()),
      Rcpp::Named("naive_trace") = naive.sum(),
      Rcpp::Named("expected_trace") = analysis.expected_trace);
}

// The kernels trust these sizes, and users can edit a fit.
NetworkShape read_shape(const Rcpp::List& shape, Index n_inputs, Index n_parameters) {
  const NetworkShape result = {Rcpp::as<int>(shape["n_inputs"]), Rcpp::as<int>(shape["n_direct"]),
                               Rcpp::as<int>(shape["size"]), Rcpp::as<int>(shape["n_outputs"])};
  if (result.n_inputs != n_inputs || result.n_parameters() != n_parameters ||
      result.n_direct > n_inputs) {
    throw std::invalid_argument("The inputs or the coefficients do not match the network.");
  }
  return result;
}

// R counts groups from 1, and marks a fixed decay with 0.
Penalty read_penalty(const Rcpp::List& penalty) {
  Penalty result;
  result.decay = view_vector(penalty["decay"]);
  result.group = Rcpp::as<std::vector<int>>(penalty["group"]);
  for (int& group : result.group) {
    --group;
  }
  result.fading = penalty["fading"];
  result.lowest = penalty["lowest"];
  result.highest = penalty["highest"];
  return result;
}

SearchOptions read_search_options(const Rcpp::List& options) {
  SearchOptions result;
  result.max_iterations = options["max_iterations"];
  result.tolerance = options["tolerance"];
  result.negligible_loss = options["negligible_loss"];
  result.equilibrate = options["equilibrate"];
  return result;
}

Runner::Runner(const Rcpp::List& runtime)
    : context_(kernels_named(Rcpp::as<std::string>(runtime["kernel"]))) {
  schedule_.threads = runtime["threads"];
  const Rcpp::Function report = runtime["report"];
  schedule_.poll = [report](Index finished) {
    // R's jump becomes an exception, so the workers are joined before it goes on.
    Rcpp::unwindProtect([] {
      R_CheckUserInterrupt();
      return R_NilValue;
    });
    report(static_cast<int>(finished));
  };
}

void Runner::for_each(Index count, const std::function<void(Index)>& task) {
  parallel_for(count, schedule_, context_, task);
}

}  // namespace levnet::bind

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_supported_kernels() {
  std::vector<std::string> names;
  for (const levnet::Kernels* kernels : levnet::supported_kernels()) {
    names.emplace_back(kernels->name);
  }
  return names;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_leave_one_out(const Rcpp::NumericVector& residuals,
                             const Rcpp::NumericVector& leverages) {
  using levnet::bind::view_vector;
  if (residuals.size() != leverages.size()) {
    throw std::invalid_argument("The fit has not as many residuals as leverages.");
  }
  const levnet::Vector withdrawn =
      levnet::divide_by_remainder(view_vector(residuals), view_vector(leverages));
  const levnet::LeaveOneOut loo = levnet::summarise_withdrawals(withdrawn, view_vector(leverages));
  return Rcpp::List::create(Rcpp::Named("rmse") = loo.rmse, Rcpp::Named("press") = loo.press,
                            Rcpp::Named("residuals") = levnet::bind::to_r(withdrawn),
                            Rcpp::Named("mu") = loo.mu);
}
