# NIST's certified regressions: correct digits from each published start and from none, and the
# time beside nlsLM.
source("bench/common.R")
require_packages(any_version("minpack.lm"))

digits <- function(found, certified) {
  min(15, -log10(abs(found - certified) / ifelse(certified == 0, 1, abs(certified))))
}

problems <- reference_csv("nist-nls", "problems.csv")
parameters <- reference_csv("nist-nls", "parameters.csv")
tight <- minpack.lm::nls.lm.control(maxiter = 1000, maxfev = 1e5, ftol = 1e-15, ptol = 1e-15)

runs <- do.call(rbind, lapply(split(problems, problems$name), function(problem) {
  data <- reference_csv("nist-nls", paste0(problem$name, ".csv"))
  truth <- parameters[parameters$name == problem$name, ]
  formula <- as.formula(problem$formula)
  # Terms can swap places, so a fit with no start is judged by its sum of squares.
  unaided <- sum(vapply(1:10, function(seed) {
    set.seed(seed)
    deviance(quietly(levnls(formula, data))) < problem$rss * (1 + 1e-6) + 1e-20
  }, NA))
  do.call(rbind, lapply(1:2, function(k) {
    start <- setNames(as.list(truth[[paste0("start", k)]]), truth$parameter)
    repeated <- function(fit) timed(replicate(10, fit(), simplify = FALSE)[[1]])
    ours <- repeated(function() levnls(formula, data, start))
    theirs <- repeated(function() {
      tryCatch(
        suppressWarnings(minpack.lm::nlsLM(formula, data, start, control = tight)),
        error = function(error) NULL
      )
    })
    data.frame(
      problem = problem$name, start = k, digits = digits(coef(ours$value), truth$certified),
      se_digits = digits(sqrt(diag(vcov(ours$value))), truth$certified_sd),
      iterations = ours$value$iterations, ms = 100 * ours$seconds,
      nlslm_digits = if (is.null(theirs$value)) 0 else digits(coef(theirs$value), truth$certified),
      nlslm_ms = 100 * theirs$seconds, unaided_of_10 = unaided
    )
  }))
}))
show_table("Nonlinear problems", runs)
both <- runs[runs$digits >= 6 & runs$nlslm_digits >= 6, ]
cat(sprintf(
  "Six digits: levnls %d of 54, tuned nlsLM %d. Fewest: %.1f; in standard errors, %.1f.\n",
  sum(runs$digits >= 6), sum(runs$nlslm_digits >= 6), min(runs$digits),
  min(runs$se_digits[runs$problem != "Lanczos1"])
))
cat(sprintf(
  "With no start: %d of 27 problems under each of ten seeds, %.1f on average.\n",
  sum(runs$unaided_of_10 == 10) / 2, sum(runs$unaided_of_10) / 20
))
cat(sprintf("Time over nlsLM's where both succeed: %.2f\n", sum(both$ms) / sum(both$nlslm_ms)))

problems <- reference_csv("nist-lls", "problems.csv")
parameters <- reference_csv("nist-lls", "parameters.csv")
show_table("Linear problems", lapply(split(problems, problems$name), function(problem) {
  data <- reference_csv("nist-lls", paste0(problem$name, ".csv"))
  certified <- parameters$certified[parameters$name == problem$name]
  data.frame(
    problem = problem$name,
    levnet = digits(coef(levnet(problem$lm_formula, data, size = 0)), certified),
    lm = digits(coef(lm(problem$lm_formula, data, tol = 1e-12)), certified)
  )
}))
