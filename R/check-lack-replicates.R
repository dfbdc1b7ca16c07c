# Replicates, and the test against their pure error.

# An input with more distinct values than this was observed or scattered, not set to levels.
most_levels <- 20

# For the rows that carry weight: their `inputs`, the number of their `settings`, and whether each
# is `original`, and not a copy of an earlier row.
find_replicates <- function(fit) {
  rows <- weighted_rows(fit)
  inputs <- lapply(input_variables(fit), `[`, rows)
  # Rows that were filled alike need not be alike.
  apart <- if (any(filled_rows(fit))) (filled_rows(fit) * seq_along(rows))[rows]
  groups <- lapply(groupings(fit), function(grouping) grouping$level[rows])
  keys <- unlist(c(inputs, list(fit$offset[rows], apart), groups), use.names = FALSE)
  settings <- number_settings(matrix(as.double(keys), sum(rows)))
  outputs <- unname(fitted_outputs(fit))
  if (any(abs(outputs - outputs[match(settings, settings)]) > 1e-8 * max(abs(outputs)))) {
    # A term such as seq_along(y) or cumsum(x) depends on where the row is.
    inputs$`row order` <- settings <- seq_along(settings)
  }
  list(inputs = inputs, settings = settings, original = !are_copies(fit, settings))
}

# The user's variables, as numbers or factors: a term such as I(x^2) would merge settings. Those of
# a formula written as d$y ~ d$x are only in the model frame.
input_variables <- function(fit) {
  variables <- as.list(fit$data)[input_names(fit)]
  if (any(vapply(variables, is.data.frame, NA))) {
    variables <- as.list(fit$model)[seq_len(length(attr(fit$terms, "variables")) - 1)][-1]
  }
  columns <- Map(function(x, name) {
    if (NCOL(x) > 1) {
      setNames(split(x, col(x)), sprintf("%s[, %d]", name, seq_len(ncol(x))))
    } else {
      setNames(list(x), name)
    }
  }, variables, names(variables))
  lapply(unlist(unname(columns), recursive = FALSE), function(x) {
    # A term such as is.na(x) lets a missing value into the fit.
    if (is_categorical(x) || !all(is.finite(x))) factor(x, exclude = NULL) else as.double(x)
  })
}

# Rounding makes some replicates equal: about step / (3.5 sd) of their pairs. They are copies if no
# replicates differ, if every row comes equally often, or if half of them are equal and rounding is
# far from explaining it. Equal counts and classes are only natural, and a table's repeats are
# declared.
are_copies <- function(fit, settings) {
  none <- logical(length(settings))
  natural <- likelihood_of(fit)$scatter$counted || declares_repeats(fit)
  if (!anyDuplicated(settings) || natural) {
    return(none)
  }
  y <- fit$y[weighted_rows(fit)]
  readings <- number_settings(cbind(settings, y))
  repeated <- duplicated(readings)
  if (max(readings) == max(settings) || length(unique(tabulate(readings))) == 1) {
    return(repeated)
  }
  if (sum(repeated) < max(copy_rules$least_copies, sum(duplicated(settings)) / 2)) {
    return(none)
  }
  count_pairs <- function(groups) sum(choose(tabulate(groups), 2))
  spread <- sqrt(sum((y - ave(y, settings))^2) / sum(duplicated(settings)))
  step <- min(diff(sort(unique(y))))
  repeated & count_pairs(readings) / count_pairs(settings) > 2 * step / spread
}

# The loss, split into the `misfit` of the settings' means and the `pure` error about them.
split_loss <- function(fit, replicates) {
  rows <- which(weighted_rows(fit))[replicates$original]
  settings <- replicates$settings[replicates$original]
  weights <- fit$weights[rows] %||% rep(1, length(rows))
  y <- fit$y[rows]
  totals <- c(rowsum(weights, settings))
  means <- c(rowsum(weights * y, settings)) / totals
  outputs <- unname(fitted_outputs(fit, rows[!duplicated(settings)]))
  variances <- likelihood_of(fit)$scatter$variance(means, 1 - means)[settings]
  list(
    misfit = sum(deviance_residuals(likelihood_of(fit), means, outputs, totals)^2),
    misfit_df = length(totals) - fit$edf, outputs = outputs, totals = totals,
    pure = sum(weights * (y - means[settings])^2 / pmax(variances, 1e-100)),
    pure_df = length(rows) - length(totals), varied = any(y != y[match(settings, settings)])
  )
}

# Why the test against pure error cannot be made, or NULL. Under half a degree of freedom, the
# misfit is the decay's shrinkage, and far from chi-squared.
pure_error_obstacle <- function(fit, loss) {
  estimated <- is.null(likelihood_of(fit)$dispersion)
  if (loss$misfit_df < 0.5) {
    paste0(
      "The model has ", count_of(signif(fit$edf, 3), "effective parameter"), " for ",
      count_of(length(loss$totals), "setting"), " of the inputs, so it can meet the mean of each."
    )
  } else if (!is.null(likelihood_of(fit)$nuisance)) {
    paste("The", fit$family$family, "family takes its noise from the residuals, misfit included.")
  } else if (estimated && !loss$varied) {
    "No rows have the same inputs and different responses, so there is no pure error."
  } else if (!estimated && has_sparse_cells(likelihood_of(fit), loss)) {
    "The expected counts are too small for the deviance to be chi-squared."
  }
}

# A cell that expects m adds about 1 / (6 m) to the mean of the deviance. The sum may be a quarter
# of its standard deviation.
has_sparse_cells <- function(likelihood, loss) {
  expected <- function() all_means(likelihood, loss$outputs) * loss$totals
  likelihood$scatter$counted && sum(1 / (6 * expected())) > sqrt(2 * loss$misfit_df) / 4
}

pure_error_test <- function(fit, loss) {
  df <- loss$misfit_df
  if (!is.null(likelihood_of(fit)$dispersion)) {
    return(list(
      method = "Lack-of-fit test against the mean of each setting",
      statistic = c(deviance = loss$misfit), parameter = c(df = df),
      p.value = pchisq(loss$misfit, df, lower.tail = FALSE)
    ))
  }
  ratio <- if (is_exact(fit)) 0 else (loss$misfit / df) / (loss$pure / loss$pure_df)
  list(
    method = "Lack-of-fit F test against pure error", statistic = c(F = ratio),
    parameter = c(`num df` = df, `denom df` = loss$pure_df),
    p.value = pf(ratio, df, loss$pure_df, lower.tail = FALSE),
    estimate = c(`pure error sd` = sqrt(loss$pure / loss$pure_df))
  )
}

is_scattered <- function(replicates) {
  any(vapply(replicates$inputs, function(x) is.numeric(x) && length(unique(x)) > most_levels, NA))
}

# A few ties among many scattered rows give the F test almost no power. Three or more runs at one
# setting were planned, unless they are lost among more rows than an experiment has.
are_chance_ties <- function(replicates) {
  sizes <- tabulate(replicates$settings[replicates$original])
  rows_per_tie <- sum(sizes) / sum(sizes - 1)
  few <- if (sum(sizes) > 250) rows_per_tie > 50 else max(sizes) == 2 && rows_per_tie > 20
  few && is_scattered(replicates)
}
