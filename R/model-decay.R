# Weight decay: which parameters share one, and where it starts.

check_decay <- function(decay) {
  strategies <- c("auto", "evidence", "relevance", "loo")
  if (is.character(decay)) {
    return(check_choice(decay, strategies))
  }
  if (!is_number(decay) || !is.finite(decay) || decay < 0) {
    expected <- paste("a number of at least 0, or one of", toString(dQuote(strategies, FALSE)))
    abort_argument("decay", expected, decay)
  }
  as.double(decay)
}

# `group` numbers the decays that are tuned, and is 0 for a fixed one.
network_penalty <- function(strategy, problem, shape) {
  layout <- parameter_layout(shape)
  if (strategy %in% c("none", "fixed")) {
    return(fixed_penalty(rep(if (strategy == "fixed") problem$decay else 0, length(layout$unit))))
  }
  output_bias <- problem$intercept & layout$unit == 0 & layout$input == 1
  # Under "relevance" the output weights are one group, and the hidden biases another.
  group <- if (strategy == "relevance") layout$input + 1L else 1L
  # Separable classes would drive the decay to 0. Its floor is a prior of 10 on standardised
  # weights.
  weights <- problem$sample$weights
  first <- if (is_least_squares(problem)) 0.01 * mean(weights) else 0.1
  list(
    decay = ifelse(output_bias, 0, first), group = ifelse(output_bias, 0L, group), fading = 0,
    lowest = if (is_least_squares(problem)) 1e-12 * sum(weights) else 0.01,
    highest = 1e4 * sum(weights) * if (is_least_squares(problem)) 1 else max(problem$sample$y)
  )
}

fixed_penalty <- function(decays) {
  list(decay = decays, group = integer(length(decays)), lowest = 0, highest = Inf, fading = 0)
}

# The decay on each input's weights.
input_decays <- function(decays, shape, columns) {
  by_input <- setNames(decays[match(seq_along(columns), parameter_layout(shape)$input)], columns)
  by_input[columns != "(Intercept)"]
}
