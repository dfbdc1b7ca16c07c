# What a fit says at once. Rooms below `methods` use these in place of the stats generics.

# A linear model's aliased coefficients are NA.
estimated_coefficients <- function(fit) fit$coefficients[!is.na(fit$coefficients)]

undetermined_coefficients <- function(fit) {
  names(estimated_coefficients(fit))[fit$tangent$undetermined_share > 0.01]
}

# Those that spend no degree of freedom: a formula holds them, or their sign keeps them at 0.
pinned_coefficients <- function(fit) {
  if (!is_monotone(fit$predictor) || is.null(fit[["coefficients"]])) {
    return(held_parameters(fit$predictor))
  }
  network_signs(fit_predictor(fit)) != 0 & estimated_coefficients(fit) == 0
}

# Which coefficients were held. Format 1 counted them as estimated, and gave them errors.
is_fixed <- function(fit) {
  held <- pinned_coefficients(fit)
  if (any(held) && !is.null(fit[["roots"]])) held & rowSums(fit$roots[[1]]^2) == 0 else FALSE
}

# That of a fit with one member.
fit_predictor <- function(fit) as_member(fit$minima[[1]], fit)$predictor

fit_formula <- function(fit) fit$predictor$formula %||% formula(fit$terms)

# As the user wrote it, where fit_formula() is what the model has made of that.
written_formula <- function(fit) {
  written <- fit$specification[["written"]]
  if (is.null(written)) fit_formula(fit) else eval(written, environment(fit$terms))
}

# That of a Surv() is its value's, or its first variable's if that is too long for an axis.
response_name <- function(fit) {
  side <- fit_formula(fit)[[2]]
  if (!rlang::is_call(side, "Surv")) {
    return(deparse1(side))
  }
  if (nchar(deparse1(side[[2]])) <= 20) deparse1(side[[2]]) else all.vars(side)[1]
}

# A one-sided formula is itself the residual, so there is no response to explain.
is_implicit <- function(fit) length(fit_formula(fit)) == 2

# A formula has no link to speak of.
fit_words <- function(fit) {
  likelihood <- likelihood_of(fit)
  likelihood$label <- family_label(fit$family, with_link = !is_nls(fit))
  likelihood_words(likelihood, response_name(fit))
}

# For each row of the model frame, the user's name for it.
row_labels <- function(fit) {
  if (is_table(fit)) table_row_labels(fit) else rownames(fit$residuals) %||% names(fit$residuals)
}

# The names of the rows that predict() and residuals() give.
result_labels <- function(fit) attr(fit$na.action, "labels") %||% row_labels(fit)

# Whether a fit, or its setup, is of a formula and not of a network.
is_nls <- function(fit) inherits(fit[["specification"]], "levnet_formula_specification")

has_hidden_units <- function(fit) isTRUE(any(fit$size > 0))

member_column <- function(fit, name) unlist(lapply(fit$minima, `[[`, name))

is_linear <- function(fit) identical(fit$size, 0L) && !is.null(fit$coefficients)

is_penalised <- function(fit) isTRUE(fit$tangent$penalised)

is_robust <- function(fit) !is.null(fit[["family"]][["df"]])

# Whether the family holds the size of the noise.
has_scale <- function(fit) !is.null(fit[["family"]][["scale"]])

has_full_rank <- function(fit) fit$tangent$full_rank

# The weights of the tangent model: for counts and classes, those of the last scoring step.
tangent_weights <- function(fit) (fit$working_weights %||% fit$weights)[weighted_rows(fit)]

root_weights <- function(fit) sqrt(tangent_weights(fit) %||% 1)

# sqrt(w) r, on those rows.
scaled_residuals <- function(fit) working_residuals(fit)[weighted_rows(fit)] * root_weights(fit)

working_residuals <- function(fit) fit$residuals * likelihood_of(fit)$stride

fitted_outputs <- function(fit, rows = weighted_rows(fit)) {
  take_used(fit$linear.predictors %||% fit$fitted.values, rows)
}

# The deviance residuals of some rows, were their outputs these.
loss_residuals <- function(fit, outputs = fitted_outputs(fit, rows), rows = weighted_rows(fit)) {
  deviance_residuals(likelihood_of(fit), response_at(fit, rows), outputs, row_weights(fit, rows))
}

fit_deviance <- function(fit) sum(loss_residuals(fit)^2)

fit_sigma <- function(fit) {
  variance <- function() fit[["variances"]]$dispersion %||% per_residual_df(fit_deviance(fit), fit)
  if (has_scale(fit)) fit$family$scale else sqrt(variance())
}

per_residual_df <- function(sum, fit) if (fit$df.residual > 0) sum / fit$df.residual else NaN

# The root of the dispersion, and the degrees of freedom of that figure. As in glm(), it is
# estimated from Pearson's residuals. Where it is known, Student's distribution is the normal one.
residual_scale <- function(fit) {
  fit <- unclass(fit)
  pearson <- function() per_residual_df(sum(scaled_residuals(fit)^2), fit)
  sqrt(likelihood_of(fit)$dispersion %||% fit[["variances"]]$dispersion %||% pearson())
}

test_df <- function(fit) {
  fit[["variances"]]$least_df %||% scale_df(fit) %||%
    if (is.null(likelihood_of(fit)$dispersion) || is_robust(fit)) fit$df.residual else Inf
}

# The columns of a linear fit, with a quadratic's products: their `names`, which are `kept`, the
# term that each is `assign`ed to, and the terms' `labels`.
linear_columns <- function(fit) {
  columns <- c(fit$columns, list(labels = attr(fit$terms, "term.labels")))
  term_columns(fit_predictor(fit), columns)
}

linear_design <- function(fit, inputs) term_design(fit_predictor(fit), inputs)

require_full_rank <- function(fit) {
  if (!has_full_rank(fit)) {
    levnet_abort("rank_deficient", c(
      "The Jacobian is rank deficient, so the fit has no standard errors or intervals.",
      i = if (inherits(fit, "levnet")) "Use a smaller {.arg size} or a {.arg decay}.",
      i = "{.fn check_rank} names the under-determined parameters."
    ))
  }
}

# Whether the residuals are no more than the solver's tolerance, or than the response's rounding.
is_exact <- function(fit) {
  y <- fit$y[weighted_rows(fit)]
  largest <- max(abs(fit$residuals[weighted_rows(fit)]))
  largest <= max(1e-10 * diff(range(y)), 16 * .Machine$double.eps * max(abs(y)))
}

# Without the degrees of freedom of any random effects.
own_edf <- function(fit) {
  if (is_dependent(fit)) mean_over(fit$minima, function(own) own$edf, fit$shares) else fit$edf
}
