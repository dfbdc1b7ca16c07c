# Telling the user of suspects: at fit time, and in summary().

# The search runs only if a glance finds something, and in large data only on a sample with the
# rows that caught the eye.
warn_suspects <- function(fit) {
  striking <- striking_rows(fit)
  if (length(striking) == 0) {
    return(fit)
  }
  n <- length(fit$rows)
  rows <- sort(union(evenly(seq_len(n), suspicion$most_rows - length(striking)), striking))
  # Such a model cannot run on a part of the rows.
  if (length(rows) < n && "(model)" %in% names(unmovable_terms(fit))) {
    return(fit)
  }
  found <- find_suspects(if (length(rows) < n) fit_rows(fit, rows) else fit, n)
  # A robust fit has dealt with wild responses, and its summary lists them.
  found <- found[found$gross & !found$row %in% discounted_rows(fit)$row, ]
  if (nrow(found) > 0) {
    lines <- describe_suspects(found)
    shown <- utils::head(seq_along(lines), 5)
    levnet_warn("suspect_rows", c(
      if (nrow(found) == 1) "A value looks like a mistake." else "Some values look like mistakes.",
      setNames(sprintf("{lines[%d]}", shown), rep("x", length(shown))),
      i = "No row was dropped. Correct them or use `subset`; `suspect_rows()` lists them all."
    ))
  }
  fit
}

# The rows with the most extreme error or value of a variable, where that is extreme enough. This
# runs in every fit, so it takes its scales from a sample.
striking_rows <- function(fit) {
  rows <- lapply(.subset(fit$data, plain_numbers(fit, names(fit$data))), function(values) {
    ends <- striking_values(values, suspicion$glance)
    if (length(ends) > 0) {
      rest <- evenly(seq_along(values), suspicion$most_rows)
      ends[place_values(values[union(ends, rest)])$far[seq_along(ends)]]
    }
  })
  errors <- if (!is.null(gaussian_scale(likelihood_of(fit)))) striking_errors(fit)
  unique(c(unlist(rows, use.names = FALSE), errors))
}

# Several mistakes stand out from the quartiles of the errors. One among few rows spoils the other
# errors too, but stands out from the scatter that would be left without it.
striking_errors <- function(fit) {
  used <- weighted_rows(fit)
  n <- sum(used)
  if (uses_refits(fit)) {
    errors <- loss_residuals(fit, restore_outputs(fit$refits[[refit_column(fit)]], fit), used)
    total <- sum(errors^2)
    df <- n - 1
  } else {
    residuals <- loss_residuals(fit, rows = used)
    errors <- residuals / sqrt(pmax(1 - fit$tangent$leverages, 1e-6))
    total <- sum(residuals^2)
    df <- fit$df.residual - 1
  }
  worst <- which.max(errors^2)
  limit <- max(cutoff(n, df)^2, suspicion$gross_share * n)
  lone <- worst[isTRUE(df * errors[worst]^2 > limit * (total - errors[worst]^2))]
  which(used)[c(lone, striking_values(errors, gross_error(n)))]
}

# Where the least and the largest value are, if they are nines or `limit` robust deviations out.
striking_values <- function(values, limit) {
  sample <- sort.int(as.double(evenly(values, suspicion$most_rows)), method = "quick")
  quartiles <- sample[ceiling(length(sample) * c(0.25, 0.5, 0.75))]
  ends <- c(which.min(values), which.max(values))
  spread <- (quartiles[3] - quartiles[1]) / 1.35
  ends[which(abs(values[ends] - quartiles[2]) > limit * spread | is_code(values[ends]))]
}

format_each <- function(values, digits) vapply(values, format, "", digits = digits)

count_mistaken <- function(n) {
  paste(count_of(n, "value"), if (n == 1) "looks" else "look", "mistaken")
}

describe_suspects <- function(found) {
  paste0(
    "Row ", found$row, ifelse(found$label == found$row, "", paste0(" (\"", found$label, "\")")),
    ": `", found$column, "` is ", format_each(found$value, 7),
    ifelse(is.na(found$expected), "", paste(", expected about", format_each(found$expected, 3))),
    " (", found$reason, ")."
  )
}

failed_suspects <- function(fit) {
  found <- find_suspects(fit)
  if (nrow(found) > 0) {
    paste0(
      count_mistaken(nrow(found)), ", in ", name_rows(unique(found$row)),
      ". See suspect_rows(), and check against your records."
    )
  }
}
