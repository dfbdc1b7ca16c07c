# Weight decay: which parameters share one, and where it starts.

# For least squares these are multiples of the case weights.
decay_rules <- list(
  first_decay = 0.01, # weak, so that units find their place before the evidence judges them
  lowest_decay = 1e-12, # keeps the curvature positive on exact data
  highest_decay = 1e4, # switches a weight off
  highest_surface_decay = 1, # only halves a term of a surface, whose standard error is read
  first_deviance_decay = 0.1, # a deviance is noisier than standardised squares
  lowest_deviance_decay = 0.01 # a prior of 10 on a weight: separable classes drive it to 0
)

# The strategies that the starts of one size take in turn. One decay per input wins where some
# inputs are irrelevant, and a shared one elsewhere, so "auto" tries both.
decay_strategies <- function(problem, network) {
  if (is.numeric(problem$decay)) {
    "fixed"
  } else if (problem$decay != "auto") {
    problem$decay
  } else if (is_wide(network) && (network$size == 0 || !chooses_basis(network))) {
    "evidence"
  } else if (has_decay_by_order(network, problem)) {
    c("order", if (network$size > 0) "bent")
  } else if (network$size == 0 || !is.null(problem$validation)) {
    "none"
  } else if (!is.null(network$second) && (isTRUE(problem$averaging) || is_monotone(network))) {
    # Finer decays make a network erratic, but each in its own way, which an average cancels.
    c("evidence", "unit", "weight")
  } else if (network$n_columns == 2 || network$form != "plain") {
    "evidence"
  } else {
    c("evidence", "relevance")
  }
}

# A surface that is the only model asked for is lm()'s, if the rows can determine it.
has_decay_by_order <- function(network, problem) {
  alone <- network$form == "quadratic" && network$size == 0
  as_lm <- identical(problem$sizes, 0L) && problem$predictor$form == "quadratic" &&
    count_parameters(network) < count_rows(problem) * network$n_outputs
  (alone && !as_lm) || (network$form == "peak" && is.null(problem$validation))
}

# `group` numbers the decays that are tuned, and is 0 for a fixed one.
network_penalty <- function(strategy, problem, network) {
  if (strategy %in% c("none", "fixed")) {
    decay <- if (strategy == "fixed") problem$decay else 0
    return(fixed_penalty(rep(decay, count_parameters(network))))
  }
  roles <- parameter_roles(network, problem$intercept)
  # Under "relevance" the output weights are one group, the hidden biases a second, and any links
  # between layers a third. The weights on the inputs then have a group for each input. "unit" gives
  # them one for each unit, and "weight" one each.
  # Under "order" a peak's output weight can grow until its tanh is straight. "bent" prevents that,
  # by giving it the decay of the squares. "layers" parts the direct terms, the output weights and
  # the rest.
  on_input <- roles$input > 1
  apart <- function(key) ifelse(on_input, key + 3L, roles$input + 1L + 2L * roles$link)
  group <- switch(strategy,
    relevance = apart(roles$input), unit = apart(roles$unit), weight = apart(cumsum(on_input)),
    order = roles$order, bent = c(3L, 1:3)[roles$order],
    layers = 1L + (roles$unit > 0) * (1L + (roles$input > 0)), 1L
  )
  # The levels of a factor are alike, so they share a decay of their own.
  for (columns in problem[["shrunk"]]) {
    group <- replace(rep_len(group, length(on_input)), roles$input %in% columns, max(group) + 1L)
    group <- match(group, unique(group))
  }
  limits <- decay_limits(problem$likelihood, problem$training)
  if (strategy == "order" && network$size == 0 && is.null(problem$least_decay)) {
    limits[3] <- limits[3] * decay_rules$highest_surface_decay / decay_rules$highest_decay
  }
  basis <- network[["basis"]]
  limits[1] <- (if (network$size == 0) basis$first_decay) %||% limits[1]
  limits <- pmax.int(limits, basis$least_decay %||% problem$least_decay %||% 0)
  list(
    decay = limits[1] * !roles$output_bias, group = group * !roles$output_bias,
    fading = 0, lowest = limits[2], highest = limits[3]
  )
}

# The first, the lowest and the highest value of a tuned decay.
decay_limits <- function(likelihood, part) {
  weights <- row_information(part)
  total <- sum(weights)
  if (likelihood$standard) {
    ends <- c(decay_rules$lowest_decay, decay_rules$highest_decay) * total
    return(c(decay_rules$first_decay * mean(weights), ends))
  }
  # Where the dispersion is estimated, it may be tiny.
  known <- !is.null(likelihood$dispersion)
  lowest <- if (known) decay_rules$lowest_deviance_decay else decay_rules$lowest_decay * total
  c(decay_rules$first_deviance_decay, lowest, decay_rules$highest_decay * total * max(part$y))
}

# The decays of a minimum that were asked for or tuned, without what stands for an early stop.
explicit_decays <- function(minimum) minimum$decays - minimum$implicit_decay

# One number for some `decays`: their geometric mean over the penalised weights.
typical_decay <- function(decays) {
  decays <- decays[is.na(decays) | decays > 0]
  if (length(decays) == 0) 0 else max(decays) * exp(mean(log(decays / max(decays))))
}

# The decay on each column's weights. It is one over their prior variance, to which the inputs of a
# basis each add their part. So it is infinite for a column that the basis leaves out.
input_decays <- function(decays, network, columns) {
  decays <- decays[match(seq_len(network$n_columns), parameter_roles(network, FALSE)$input)]
  basis <- network[["basis"]]
  if (!is.null(basis)) {
    basis$loadings <- basis$loadings^2
    decays <- 1 / drop(spread_weights(basis, cbind(1 / decays)))
  }
  setNames(decays, columns)[columns != "(Intercept)"]
}
