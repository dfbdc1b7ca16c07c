# Which rows are held out together. A setting is a distinct row of the inputs.

copy_rules <- list(
  # Rows with equal inputs are near-copies if enough of them agree to a third of the error.
  least_copies = 5,
  least_copy_share = 0.05,
  copy_variance = 0.1,
  many_settings = 30 # from here a new row is likely to be at a new setting
)

number_settings <- function(x) {
  n <- as.double(nrow(x))
  settings <- rep(1, n)
  for (j in seq_len(ncol(x))) {
    column <- column_of(x, j)
    keys <- (settings - 1) * n + match(column, column)
    settings <- match(keys, unique(keys))
    if (max(settings) == n) {
      break
    }
  }
  settings
}

group_sums <- function(values, groups) {
  if (max(groups) == length(groups)) values else rowsum(values, groups)[groups]
}

# The variance among the rows of a group, as a share of those rows' mean squared error.
pure_error_share <- function(errors, groups, weights = rep(1, length(errors))) {
  repeated <- tabulate(groups)[groups] > 1
  within <- errors - group_sums(weights * errors, groups) / group_sums(weights, groups)
  sum(weights * within^2) / sum(duplicated(groups)) / mean((weights * errors^2)[repeated])
}

# A group for each row: its setting where the rows of a setting are near-copies, and otherwise
# itself. A network can learn a setting by heart, which makes copies look like replicates, so with
# many settings it keeps them together anyway. `errors` are the virtual leave-one-out residuals.
holdout_groups <- function(x, weights, hidden, errors) {
  settings <- number_settings(x)
  n_copies <- length(settings) - max(settings)
  by_heart <- hidden && max(settings) >= copy_rules$many_settings
  enough <- max(copy_rules$least_copies, copy_rules$least_copy_share * length(settings))
  are_copies <- function() {
    scatter <- pure_error_share(replace(errors, is.na(errors), 0), settings, weights)
    isTRUE(scatter < copy_rules$copy_variance)
  }
  together <- by_heart || (max(settings) > 2 && n_copies >= enough && are_copies())
  if (together) settings else seq_along(settings)
}
