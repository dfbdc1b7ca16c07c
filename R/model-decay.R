# Weight decay: which parameters share one, and where it starts.

check_decay <- function(decay) {
  if (is.character(decay)) {
    return(check_choice(decay, c("auto", "evidence")))
  }
  if (!is_number(decay) || !is.finite(decay) || decay < 0) {
    abort_argument("decay", "a number of at least 0, \"evidence\" or \"auto\"", decay)
  }
  as.double(decay)
}

# What "auto" means at this size.
decay_strategy <- function(decay, size) {
  if (!identical(decay, "auto")) decay else if (size == 0) 0 else getOption("strategy", "evidence")
}

# `group` numbers the decays that the evidence tunes, and is 0 for a fixed one.
network_penalty <- function(problem, shape) {
  strategy <- decay_strategy(problem$decay, shape$size)
  layout <- parameter_layout(shape)
  if (is.numeric(strategy)) {
    return(list(
      decay = rep(strategy, length(layout$unit)),
      group = 0L * layout$unit,
      lowest = 0,
      highest = Inf
    ))
  }
  output_bias <- problem$intercept & layout$unit == 0 & layout$input == 1
  group <- switch(strategy,
    evidence = rep(1L, length(output_bias)),
    layers = ifelse(layout$input == 0 | layout$unit == 0, 1L, ifelse(layout$input == 1, 2L, 3L)),
    relevance = layout$input + 1L
  )
  group[output_bias] <- 0L
  weights <- problem$sample$weights
  list(
    decay = ifelse(output_bias, 0, getOption("nu0", 0.01) * mean(weights)), group = group,
    lowest = 1e-12 * sum(weights), highest = 1e4 * sum(weights)
  )
}
