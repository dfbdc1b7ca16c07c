# Inputs of a batch that no longer behave as they did in the data. Each is judged by what the other
# inputs say of it, so a change of the operating point that moves them all together is no fault. One
# faulty input spoils what it says of the others, so the worst is set aside before the rest are
# judged.

# A smaller change costs a model little, and is within what the tests' assumptions may be out by.
least_change <- c(shift = 0.5, spread = 1.5)

# A sentence for each, by name. Only the first 200 numeric inputs are examined.
changed_inputs <- function(fit, newdata) {
  inputs <- training_inputs(fit)[setdiff(measured_inputs(fit), categorical_inputs(fit))]
  inputs <- Filter(function(x) is.numeric(x) && NCOL(x) == 1 && isTRUE(sd(x) > 0), inputs)
  inputs <- inputs[utils::head(intersect(names(inputs), names(newdata)), 200)]
  dead <- vapply(newdata[names(inputs)], function(x) all(is.na(x)), NA)
  changes <- setNames(rep("has no value in any row.", sum(dead)), names(inputs)[dead])
  inputs <- inputs[!dead]
  new <- bind_columns(read_integer64(newdata[names(inputs)]), nrow(newdata))
  whole <- is.finite(rowSums(new))
  if (length(inputs) == 0 || sum(whole) < 2) {
    return(changes)
  }
  old <- scale(bind_columns(inputs, nrow(inputs)))
  new <- scale(new[whole, , drop = FALSE], attr(old, "scaled:center"), attr(old, "scaled:scale"))
  level <- alarm_level / (3 * ncol(old))
  stuck <- vapply(seq_along(inputs), function(j) stuck_chance(old[, j], new[, j]) < level, NA)
  changes[names(inputs)[stuck]] <- "is stuck at one value."
  left <- which(!stuck)
  while (length(left) > 0) {
    gaps <- disagreements(old[, left, drop = FALSE], new[, left, drop = FALSE])
    tests <- lapply(seq_along(left), function(k) {
      test_change(fit, take(newdata, whole), gaps$old[, k], gaps$new[, k])
    })
    worst <- which.min(vapply(tests, `[[`, 0, "log_chance"))
    if (!isTRUE(tests[[worst]]$log_chance < log(level))) break
    shift <- mean(gaps$new[, worst]) * attr(old, "scaled:scale")[left[worst]]
    changes[names(inputs)[left[worst]]] <- if (tests[[worst]]$shifted) {
      sprintf(
        "reads %s %s than the data and the other inputs suggest.", format(abs(shift), digits = 2),
        if (shift > 0) "higher" else "lower"
      )
    } else {
      "strays farther than it did from what the other inputs suggest."
    }
    left <- left[-worst]
  }
  changes
}

# That so many rows share one value, if rows repeat a value as often as they did. A setting that is
# held for a whole lot does so nearly always.
stuck_chance <- function(old, new) {
  commonest <- function(values) max(tabulate(match(values, values)))
  share <- max(commonest(old) + 1, sum(diff(old) == 0) + 1) / (length(old) + 1)
  count <- commonest(new)
  if (count < length(new) / 2) 1 else pbinom(count - 2, length(new) - 1, share, lower.tail = FALSE)
}

# Each column less its ridge regression on the others. The `old` rows are left out in turn. With the
# inverse G of X'X + ridge, column j's residual is X G[, j] / G[j, j].
disagreements <- function(old, new) {
  inverse <- chol2inv(chol(crossprod(old) + diag(ncol(old)^2 / nrow(old) + 1e-6, ncol(old))))
  pulls <- old %*% inverse
  per_column <- function(values) sweep(values, 2, diag(inverse), `/`)
  leverages <- rowSums(pulls * old) + 1 / nrow(old) - per_column(pulls^2)
  list(old = per_column(pulls) / pmax(1 - leverages, 0.01), new = per_column(new %*% inverse))
}

# The logarithm of the chance of such a shift of the mean, or of such a spread, and whether it is
# the first.
test_change <- function(fit, rows, old, new) {
  inflation <- inflations(fit, rows, old)
  # An input that wanders slowly shows that in the batch itself.
  wandering <- order_correlation(new)
  inflation[["new"]] <- max(
    inflation[["new"]], if (isTRUE(wandering[["z"]] > 2)) series_inflation(new)
  )
  counts <- pmax(c(length(old), length(new)) / inflation, 1)
  shift <- abs(mean(new) - mean(old)) / sd(old)
  sizes <- lapply(list(old, new), function(values) abs(values - mean(values)))
  chances <- c(
    if (isTRUE(shift > least_change[["shift"]])) {
      log(2) + pt(-shift / sqrt(sum(1 / counts)), max(counts[1] - 1, 1), log.p = TRUE)
    } else {
      0
    },
    if (isTRUE(mean(sizes[[2]]) > least_change[["spread"]] * mean(sizes[[1]]))) {
      log(compare_batches(fit, rows, sizes[[1]], sizes[[2]])$larger)
    }
  )
  list(log_chance = min(chances, na.rm = TRUE), shifted = which.min(chances) == 1)
}
