# The twins of a fitted formula, for what is said of it.

# A list of other coefficients that give the same curve, and differ by more than their signs.
fit_twins <- function(fit) {
  if (!is_nls(fit) || !fit$converged || !has_full_rank(fit)) {
    return(list())
  }
  problem <- new_problem(fit)
  problem$training <- forgiving(problem$training)
  given <- c(fit$specification$start, fit$specification[["fixed"]])
  if (!may_seek_twins(problem, match(names(fit$predictor$skeleton), names(given)))) {
    return(list())
  }
  estimates <- fit$coefficients
  twins <- find_twins(problem, unname(estimates))$twins
  twins <- lapply(seq_len(ncol(twins)), function(k) setNames(twins[, k], names(estimates)))
  Filter(function(twin) !is_same_point(abs(twin), abs(estimates)), twins)
}

# Those of the `other` values that differ from the `estimates`, as "ka = 0.08, ke = 1.5".
describe_values <- function(other, estimates) {
  gaps <- abs(other - estimates) / (abs(other) + abs(estimates))
  shown <- which(gaps > 0.01 * max(gaps, na.rm = TRUE))
  list_some(paste(names(estimates)[shown], "=", signif(other[shown], 3)), 6)
}
