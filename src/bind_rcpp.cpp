// Rcpp must come before R's own headers.
#include <Rcpp.h>

#include <stdexcept>

// clang-format off
#include "bind_rcpp.h"
// clang-format on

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
    case Stop::kTimeLimit:
      return "time_limit";
    case Stop::kEarlyStop:
      return "early_stop";
    case Stop::kCorner:
      return "corner";
    case Stop::kStalled:
      return "stalled";
    case Stop::kRunaway:
      return "runaway";
    case Stop::kDegenerate:
      return "degenerate";
    case Stop::kNotFinite:
      break;
  }
  return "not_finite";
}

const Kernels& read_kernels(const Input& choice) {
  if (choice.is_null()) {
    return *supported_kernels().front();
  }
  const std::string name = choice.text();
  for (const Kernels* kernels : supported_kernels()) {
    if (name == kernels->name) {
      return *kernels;
    }
  }
  throw std::invalid_argument("This processor cannot run the kernels " + name + ".");
}

Rcpp::NumericVector r_vector(const Vector& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

Rcpp::NumericMatrix r_matrix(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.data()};
}

// Of a known length, since Rcpp's lists copy themselves to grow.
class NamedList {
 public:
  explicit NamedList(std::size_t length) : values_(length), names_(length) {}

  // The list protects the value from here on.
  SEXP add(const char* name, SEXP value) {
    SET_VECTOR_ELT(values_, count_, value);
    SET_STRING_ELT(names_, count_++, Rf_mkChar(name));
    return value;
  }

  SEXP done() {
    Rf_setAttrib(values_, R_NamesSymbol, names_);
    return values_;
  }

 private:
  Rcpp::List values_;
  Rcpp::CharacterVector names_;
  R_xlen_t count_ = 0;
};

}  // namespace

SEXP to_r(const Vector& vector) { return r_vector(vector); }

SEXP to_r(const Matrix& matrix) { return r_matrix(matrix); }

SEXP to_r(const std::vector<const Kernels*>& kernels) {
  Rcpp::CharacterVector names(static_cast<R_xlen_t>(kernels.size()));
  for (R_xlen_t i = 0; i < names.size(); ++i) {
    names[i] = kernels[i]->name;
  }
  return names;
}

// One column per field, so that R does no work per candidate.
SEXP to_r(const std::vector<Candidate>& candidates) {
  const auto count = static_cast<R_xlen_t>(candidates.size());
  Rcpp::List theta(count);
  Rcpp::List decays(count);
  Rcpp::List components(count);
  Rcpp::List training_curve(count);
  Rcpp::List validation_curve(count);
  Rcpp::IntegerVector iterations(count);
  Rcpp::CharacterVector stop(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    theta[i] = r_vector(candidates[i].theta);
    decays[i] = r_vector(candidates[i].decay);
    if (candidates[i].components.size() > 0) {
      components[i] = r_vector(candidates[i].components);
    }
    if (!candidates[i].training_curve.empty()) {
      training_curve[i] = candidates[i].training_curve;
      validation_curve[i] = candidates[i].validation_curve;
    }
    iterations[i] = candidates[i].summary.iterations;
    stop[i] = stop_name(candidates[i].summary.stop);
  }
  static constexpr std::pair<const char*, double Candidate::*> kScores[] = {
      {"loss", &Candidate::loss},
      {"validation_loss", &Candidate::validation_loss},
      {"implicit_decay", &Candidate::implicit_decay},
      {"edf", &Candidate::edf},
      {"rank", &Candidate::rank},
      {"condition", &Candidate::condition},
      {"log_determinant", &Candidate::log_determinant},
      {"log_volume", &Candidate::log_volume},
      {"max_leverage", &Candidate::max_leverage},
      {"n_undefined", &Candidate::n_undefined},
      {"loo_rmse", &Candidate::loo_rmse},
      {"least_mean", &Candidate::least_mean},
      {"mu", &Candidate::mu}};
  NamedList columns(7 + std::size(kScores));
  columns.add("theta", theta);
  columns.add("decays", decays);
  columns.add("components", components);
  columns.add("iterations", iterations);
  columns.add("stop", stop);
  columns.add("training_curve", training_curve);
  columns.add("validation_curve", validation_curve);
  for (const auto& [name, field] : kScores) {
    double* column = REAL(columns.add(name, Rf_allocVector(REALSXP, count)));
    for (R_xlen_t i = 0; i < count; ++i) {
      column[i] = candidates[i].*field;
    }
  }
  return columns.done();
}

SEXP to_r(const std::vector<Candidate>& minima,
          const std::vector<std::pair<const char*, Matrix>>& others, const RankAnalysis* tangent) {
  NamedList all(2 + others.size());
  all.add("tangent", tangent != nullptr ? to_r(*tangent) : R_NilValue);
  all.add("minima", to_r(minima));
  for (const auto& [name, matrix] : others) {
    all.add(name, r_matrix(matrix));
  }
  return all.done();
}

SEXP to_r(const Tangent& tangent) {
  return Rcpp::List::create(Rcpp::Named("root") = r_matrix(tangent.root),
                            Rcpp::Named("leverages") = r_vector(tangent.leverages));
}

SEXP to_r(const RankAnalysis& analysis) {
  const Tangent& tangent = analysis.tangent;
  const Vector& naive = analysis.naive_leverages;
  return Rcpp::List::create(
      Rcpp::Named("rank") = static_cast<int>(tangent.rank),
      Rcpp::Named("condition") = tangent.condition, Rcpp::Named("root") = r_matrix(tangent.root),
      Rcpp::Named("leverages") = r_vector(tangent.leverages),
      Rcpp::Named("singular_values") = r_vector(analysis.singular_values),
      Rcpp::Named("undetermined_share") = r_vector(analysis.undetermined_share),
      Rcpp::Named("naive_range") = Rcpp::NumericVector::create(naive.minCoeff(), naive.maxCoeff()),
      Rcpp::Named("naive_trace") = naive.sum(),
      Rcpp::Named("expected_trace") = analysis.expected_trace);
}

SEXP to_r(const LeaveOneOut& loo, const Vector& withdrawn_residuals) {
  return Rcpp::List::create(Rcpp::Named("rmse") = loo.rmse, Rcpp::Named("press") = loo.press,
                            Rcpp::Named("residuals") = r_vector(withdrawn_residuals),
                            Rcpp::Named("mu") = loo.mu);
}

Matrix call_for_matrix(SEXP function, const Vector& theta, Index rows, Index columns) {
  const Rcpp::Function callable(function);
  const Rcpp::RObject returned = callable(r_vector(theta));
  if (Rf_isNumeric(returned) == FALSE) {
    throw std::invalid_argument("The model did not give numbers.");
  }
  const Rcpp::NumericVector result(returned);
  const bool misshapen = columns > 1 && Rf_isMatrix(result) == TRUE && Rf_nrows(result) != rows;
  if (result.size() != rows * columns || misshapen) {
    throw std::invalid_argument("The model did not give one value for each row.");
  }
  return Eigen::Map<const Matrix>(result.begin(), rows, columns);
}

Runner::Runner(const Input& runtime) : context_(read_kernels(runtime["kernel"])) {
  schedule_.threads = runtime["threads"].count();
  SEXP report = runtime["report"].function();
  schedule_.poll = [this, report](Index finished) {
    // R's jump becomes an exception, so the workers are joined before it goes on.
    Rcpp::unwindProtect([] {
      R_CheckUserInterrupt();
      return R_NilValue;
    });
    const Rcpp::Function callable(report);
    if (Rcpp::as<bool>(callable(static_cast<int>(finished_before_ + finished)))) {
      context_.hurry();
    }
  };
}

void Runner::for_each(Range tasks, const std::function<void(Index)>& task) {
  finished_before_ = tasks.first;
  parallel_for(tasks.size(), schedule_, context_, [&](Index i) { task(tasks.first + i); });
}

}  // namespace levnet::bind
