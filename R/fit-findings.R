# What the search of a formula found out about its minimum. Each doubt is a sentence, or NULL.

name_culprits <- function(fit) {
  culprits <- names(fit$coefficients)[fit[["findings"]]$culprits]
  if (length(culprits) > 0) list_some(culprits) else "a parameter"
}

doubt_runaway <- function(fit) {
  paste0(
    "The fit did not converge: the data do not determine ", name_culprits(fit),
    ", and the fit gets no worse as that runs on towards 0 or infinity."
  )
}

runaway_advice <- paste(
  "The data may show only part of the curve, such as its straight beginning. Use a simpler model,",
  "hold a parameter with `fixed`, or measure over a wider range."
)

doubt_corner <- function(fit) {
  if (identical(fit$stop_reason, "corner")) {
    paste0(
      "The minimum is on a kink or an edge of the model in ", name_culprits(fit),
      ", where the standard errors are rough."
    )
  }
}

# Their squares, and so the variances, are near the limits of a double.
doubt_magnitude <- function(fit) {
  estimates <- if (!is.null(fit[["findings"]])) fit$coefficients else 1
  extreme <- estimates[abs(log10(abs(estimates))) > 100 & estimates != 0]
  if (length(extreme) > 0) {
    paste0(
      "The estimate of ", names(extreme)[1], " is ", format(extreme[[1]], digits = 2),
      ", so the model is close to overflow, and a better fit may lie beyond it."
    )
  }
}

magnitude_advice <- "Centre or rescale the variables, as in (year / 2000)^b."

doubt_rival <- function(fit) {
  row <- fit[["findings"]]$rival
  if (length(row) == 0) {
    return(NULL)
  }
  other <- fit$pool$theta[[row]]
  gaps <- abs(other - fit$coefficients) / (abs(other) + abs(fit$coefficients))
  shown <- utils::head(which(gaps > 0.01 * max(gaps, na.rm = TRUE)), 6)
  paste0(
    "Another minimum fits about equally well, with ",
    toString(paste(names(fit$coefficients)[shown], "=", signif(other[shown], 3))), "."
  )
}

rival_advice <- function(fit) {
  paste0(
    "The data cannot choose, and the intervals ignore it. Rule one out with a bound, or ",
    "take the other with use_candidate(fit, ", fit[["findings"]]$rival, ")."
  )
}

# A power or an exponential of such a variable overflows before it can follow the data.
doubt_origin <- function(fit) {
  is_far <- function(values) {
    ends <- if (is.numeric(values) || is_time(values)) range(as.numeric(values), finite = TRUE)
    isTRUE(ends[2] > ends[1] && min(abs(ends)) > 20 * diff(ends))
  }
  far <- names(Filter(is_far, fit$data[input_names(fit)]))
  if (length(far) > 0) {
    paste0(
      "`", far[1], "` is far from 0 for its range, which can make a model overflow. Centre it, as ",
      "in ", far[1], " - min(", far[1], ")."
    )
  }
}

warn_formula_end <- function(fit) {
  warn <- function(cause, doubt, advice) {
    if (!is.null(doubt)) levnet_warn(cause, c("{doubt}", i = "{advice}"))
  }
  if (!fit$converged) {
    warn_unconverged(fit)
  }
  warn("magnitude", doubt_magnitude(fit), magnitude_advice)
  warn("rival_minimum", doubt_rival(fit), rival_advice(fit))
  if (!has_full_rank(fit)) {
    levnet_warn("rank_deficient", c(
      "The data do not determine {.var {undetermined_coefficients(fit)}}.",
      x = if (fit$stop_reason == "degenerate") {
        "The fit did not converge: it {stop_reasons[['degenerate']]}."
      },
      i = "Simplify the model, or hold a parameter with {.arg fixed}.",
      i = if (!is.null(doubt_origin(fit))) "{doubt_origin(fit)}"
    ))
  }
  fit
}

# Those of the names that the formula takes as numbers from outside its data, as "k = 3".
describe_constants <- function(formula, names) {
  values <- mget(setdiff(names, "pi"), environment(formula), ifnotfound = list(NULL))
  values <- Filter(is.numeric, values)
  # As a named argument, T or F is plainly a flag.
  for (flag in setdiff(intersect(c("T", "F"), names), names(values))) {
    is_given <- function(call) flag %in% as.character(as.list(call)[rlang::names2(call) == ""])
    if (any(vapply(all_calls(formula), is_given, NA))) values[[flag]] <- as.double(flag == "T")
  }
  shown <- vapply(values, function(value) list_some(signif(value, 7), 3), "")
  if (length(values) > 0) {
    paste(names(values), "=", ifelse(lengths(values) == 1, shown, paste0("(", shown, ")")))
  }
}
