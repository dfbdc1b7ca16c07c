# More scatter than a family, or known_sd, allows. A search that believes them fits the noise.

dispersion_rules <- list(
  plain_excess = 1.5, # a variance this many times too large makes a 95% interval one of 89%
  least_variance = 0.2 # of a row's count; the squared residuals of sparser rows are rare spikes
)

# The family that allows for more scatter than this one, or NULL if that cannot be seen.
wider_family <- function(likelihood, fit) UseMethod("wider_family")

wider_family.default <- function(likelihood, fit) NULL

wider_family.levnet_poisson <- function(likelihood, fit) "\"negbin\", or quasipoisson()"

wider_family.levnet_binomial <- function(likelihood, fit) {
  if (!is.null(likelihood$dispersion) && has_numeric_outcome(fit)) "quasibinomial()"
}

# Pearson's statistic over its degrees of freedom, if that is plainly above what is `expected`. The
# square of a residual whose count has the variance v has itself a variance of at most 2 + 1 / v.
excess_scatter <- function(fit, expected = 1) {
  likelihood <- likelihood_of(fit)
  variances <- row_weights(fit) * link_variance(likelihood, fitted_outputs(fit))
  if (!likelihood$scatter$counted) {
    variances[] <- Inf
  }
  rows <- variances >= dispersion_rules$least_variance
  df <- sum(1 - fit$tangent$leverages[rows])
  ratio <- sum(scaled_residuals(fit)[rows]^2) / df
  shape <- df / mean(2 + 1 / variances[rows])
  plain <- df >= 1 && ratio / expected > dispersion_rules$plain_excess &&
    pgamma(ratio / expected, shape, shape, lower.tail = FALSE) < thresholds$strict_level
  if (isTRUE(plain)) ratio
}

has_excess <- function(fit) !is.null(fit[["family"]][["excess"]])

# A network that has fitted the noise has small residuals, but large errors where rows are left out.
# A pilot that estimates the dispersion then tells whether there is an excess, and the search is run
# again under that. A model with nothing to tune keeps the family's dispersion, as in glm().
allow_for_excess <- function(fit, setup, search) {
  tuned <- fit$overview$hidden || any(fit$decay > 0) && !is.numeric(setup$specification$decay)
  visible <- isTRUE(fit$family[["known"]]) || !is.null(wider_family(likelihood_of(fit), fit))
  held_out <- member_column(fit, "loo_rmse")^2
  if (!tuned || !visible || isTRUE(fit[["timed_out"]]) ||
        isTRUE(held_out < dispersion_rules$plain_excess)) {
    return(fit)
  }
  rough <- setup
  rough$family$rough <- TRUE
  setup$family$excess <- excess_scatter(search_pilot(rough, search))
  # The noise cannot plainly exceed the error on rows left out. If it seems to, the pilot underfits.
  underfits <- isTRUE(setup$family$excess > dispersion_rules$plain_excess * held_out)
  if (has_excess(setup) && !underfits) search_in_rounds(setup, search) else fit
}

# How many counts were `seen` to be 0 and how many are `expected`, if the first are plainly more.
# The counts have the variance that their residuals show.
spare_zeros <- function(fit) {
  likelihood <- likelihood_of(fit)
  if (is.null(likelihood$scatter) || !is_counts(likelihood)) {
    return(NULL)
  }
  rows <- weighted_rows(fit)
  means <- pmax(unname(fit$fitted.values[rows]), 1e-100)
  dispersion <- max(per_residual_df(sum(scaled_residuals(fit)^2), fit), 1, na.rm = TRUE)
  excess <- dispersion * likelihood$scatter$variance(means) / means - 1
  chances <- dnbinom(0, means / pmax(excess, 1e-8), mu = means)
  zeros <- list(seen = sum(fit$y[rows] == 0), expected = sum(chances))
  # A binomial of that mean has the longer tail.
  tail <- pbinom(zeros$seen - 1, sum(rows), mean(chances), lower.tail = FALSE)
  if (isTRUE(tail < thresholds$strict_level)) zeros
}
