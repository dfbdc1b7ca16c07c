# What a print and a summary say of the inputs that were filled.

# A row for each input that had holes, or NULL if none had.
filled_table <- function(fit) {
  unfilled <- fit[["unfilled"]]
  if (is.null(unfilled)) {
    return(NULL)
  }
  inputs <- names(unfilled)
  holes <- lapply(unname(unfilled), is.na)
  data.frame(
    input = inputs, filled = vapply(holes, sum, 0L), share = vapply(holes, mean, 0),
    r.squared = unname(explained_by_others(fit$imputation$filler, given_variables(fit))[inputs]),
    indicator = inputs %in% fit$imputation$indicators
  )
}

describe_filled <- function(fit) {
  if (!is.null(fit[["unfilled"]])) {
    cells <- sum(vapply(fit$unfilled, function(values) sum(is.na(values)), 0))
    sprintf(
      "  (%s filled in %d of %s)", count_of(cells, "missing value"), sum(filled_rows(fit)),
      count_of(nrow(fit$model), if (is_table(fit)) "observation" else "row")
    )
  }
}

# The stated error, apart for complete and for filled rows.
describe_filled_error <- function(fit, groups) {
  filled <- filled_rows(fit)[weighted_rows(fit)]
  if (min(sum(filled), sum(!filled)) < 5) {
    return(NULL)
  }
  held <- held_out_predictions(fit, groups)
  figures <- vapply(c(FALSE, TRUE), function(kind) {
    rows <- filled == kind & is.finite(held$losses)
    risk <- weighted.mean(held$losses[rows], prior_weights(fit)[rows]) * held$correction^2
    if (held$loss == "squared") format(sqrt(risk), digits = 3) else percent(round(risk, 3))
  }, "")
  sprintf(
    "The error on new data is %s for a complete row, and %s for a filled one.",
    figures[1], figures[2]
  )
}

print_filled <- function(table, most = 10) {
  cat("\nFilled from the other inputs, which explain this much of each:\n")
  shown <- utils::head(table[order(-table$share), ], most)
  shares <- function(values) sprintf("%.0f%%", 100 * values)
  print(row.names = FALSE, data.frame(
    input = shown$input, filled = shown$filled, share = shares(shown$share),
    explained = shares(shown$r.squared), indicator = ifelse(shown$indicator, "yes", "no")
  ))
  if (nrow(table) > most) {
    writeLines(sprintf("The summary's `filled` has the other %d.", nrow(table) - most))
  }
}
