# Telling the user of suspects: at fit time, and in summary().

# The search runs only if a glance finds something, and in large data only on a sample with the
# rows that caught the eye.
check_gross_mistakes <- function(fit, ...) {
  in_time <- !isTRUE(fit[["timed_out"]])
  striking <- if (in_time) striking_rows(unclass(fit), gross_error(count_used(fit)))
  if (length(striking) == 0) {
    return(NULL)
  }
  n <- length(fit$rows)
  rows <- sort(union(evenly(seq_len(n), suspicion$most_rows - length(striking)), striking))
  # Such a model cannot run on a part of the rows.
  if (length(rows) < n && "(model)" %in% names(unmovable_terms(fit))) {
    return(NULL)
  }
  found <- find_suspects(if (length(rows) < n) fit_rows(fit, rows) else fit, n)
  # A robust fit has dealt with wild responses, and its summary lists them.
  found <- found[found$gross & !found$row %in% discounted_rows(fit)$row, ]
  if (nrow(found) > 0) {
    doubt(
      if (nrow(found) == 1) "A value looks like a mistake." else "Some values look like mistakes.",
      "No row was dropped. Correct them or use `subset`; `suspect_rows()` lists them all.",
      "suspect_rows", "a value looks like a mistake", utils::head(describe_suspects(found), 5)
    )
  }
}

# The rows with the most extreme error or value of a variable, where that is extreme enough: an
# error must pass `limit` robust deviations. This runs in every fit, so its scales are a sample's.
striking_rows <- function(fit, limit) {
  columns <- list()
  for (values in fit$data) {
    if (is.numeric(values) && is.null(dim(values))) columns <- c(columns, list(as.double(values)))
  }
  used <- weighted_rows(fit)
  errors <- if (!is.null(gaussian_scale(likelihood_of(fit)))) left_out_errors(fit)
  limits <- c(thresholds$usual, limit)
  placed <- if (all(used)) errors$values else replace(used * NA, used, errors$values %||% NA)
  lone <- if (isTRUE(errors$df > 0)) lone_error(errors)
  rows <- engine_striking_rows(columns, placed, limits, suspicion)
  rows <- c(rows, if (!is.null(lone)) which(used)[lone])
  if (length(rows) > 0) unique(rows)
}

# Each row's error in `values`, the sum of squares that they stand out from, and its `df`.
left_out_errors <- function(fit) {
  if (uses_refits(fit) && !is_dependent(fit)) {
    errors <- loss_residuals(fit, restore_outputs(fit$refits$outputs, fit))
    return(list(values = errors, total = sum(errors^2), df = length(errors) - 1))
  }
  residuals <- `names<-`(loss_residuals(fit), NULL)
  values <- residuals / sqrt(pmax.int(1 - fit$tangent$leverages, 1e-6))
  list(values = values, total = c(crossprod(residuals)), df = fit$df.residual - 1)
}

# Several mistakes stand out from the quartiles of the errors. One among few rows spoils the other
# errors too, but stands out from the scatter that would be left without it.
lone_error <- function(errors) {
  values <- errors$values
  ends <- c(which.min(values), which.max(values))
  worst <- ends[which.max(abs(values[ends]))]
  ratio <- errors$df * values[worst]^2 / max(errors$total - values[worst]^2, 0)
  n <- length(values)
  large <- ratio > max(suspicion$gross_share * n, suspicion$least_cutoff^2)
  if (isTRUE(large && ratio > cutoff(n, errors$df)^2)) worst
}

format_each <- function(values, digits) vapply(values, format, "", digits = digits)

count_mistaken <- function(n) {
  paste(count_of(n, "value"), if (n == 1) "looks" else "look", "mistaken")
}

describe_suspects <- function(found) {
  paste0(
    "Row ", found$name, ": `", found$column, "` is ", format_each(found$value, 7),
    ifelse(is.na(found$expected), "", paste(", expected about", format_each(found$expected, 3))),
    " (", found$reason, ")."
  )
}

# Among few rows a mistake can hide from the glance. For classes the search fits no model.
check_suspects <- function(fit, ...) {
  glancing <- count_used(fit) > max(policy$few_rows) && !is.null(gaussian_scale(likelihood_of(fit)))
  found <- if (!glancing || length(striking_rows(unclass(fit), suspicion$glance)) > 0) {
    find_suspects(fit)
  }
  if (NROW(found) > 0) {
    doubt(
      paste0(count_mistaken(nrow(found)), ", in ", name_rows(found$name), "."),
      "See suspect_rows(), and check against your records."
    )
  }
}
