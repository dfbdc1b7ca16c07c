# What the user hears of missing inputs.

hole_rules <- list(
  many_dropped = 0.2, # of the rows
  mostly_missing = 0.7 # of a column
)

# Where the na.action `kept` too few rows of the `given` frame: how many it dropped in `all`, and
# how many of those are `fillable`, since they lack only some of the `variables` of the inputs.
count_fillable <- function(given, kept, variables) {
  lost <- nrow(given) - nrow(kept)
  if (lost <= hole_rules$many_dropped * nrow(given)) {
    return(NULL)
  }
  outcomes <- c(1, attr(attr(given, "terms"), "offset"), grep("^[(].*[)]$", names(given)))
  positions <- given[["(position)"]]
  rows <- setdiff(positions[complete.cases(given[outcomes])], kept[["(position)"]])
  columns <- Filter(function(x) is_codable(x) && NROW(x) >= max(positions), variables)
  fillable <- if (length(columns) > 0) sum(!complete.cases(variable_rows(columns, rows)))
  if (isTRUE(fillable > 0)) c(all = lost, fillable = fillable)
}

describe_fillable <- function(fit) {
  dropped <- fit[["dropped"]]
  if (!is.null(dropped)) {
    sprintf(
      "Missing values cost %d of the %d rows. With `na.action = na_impute` the fit would keep %s.",
      dropped[["all"]], dropped[["all"]] + nrow(fit$model),
      if (dropped[["fillable"]] == dropped[["all"]]) "them all" else
        paste(dropped[["fillable"]], "of those")
    )
  }
}

mostly_missing <- function(fit) {
  shares <- vapply(fit[["unfilled"]], function(values) mean(is.na(values)), 0)
  names(shares)[shares > hole_rules$mostly_missing]
}

remark_on_holes <- function(fit) {
  if (!is.null(fit[["dropped"]]) && !"na.action" %in% names(fit$call)) {
    levnet_inform("dropped", describe_fillable(fit))
  }
  scarce <- mostly_missing(fit)
  if (length(scarce) > 0) {
    levnet_warn("mostly_missing", c(
      "Over {percent(hole_rules$mostly_missing)} of {.var {scarce}} is missing, so the fit sees
       mostly filled values there.",
      i = "Compare it with a fit that leaves {cli::qty(scarce)}{?it/them} out."
    ))
  }
  fit
}
