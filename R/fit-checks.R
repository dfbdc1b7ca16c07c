# The checks of where a search ended. They are in this room because every fit runs them, a fold's
# too.

search_checks <- function() {
  list(
    convergence = check_convergence, rank = check_determined, time = check_time,
    rejected = check_accepted, magnitude = check_magnitude, rival = check_rival
  )
}

# A check gives NULL, or a doubt. `cause` is the class of its warning, and `brief` its few words in
# the status of a group.
doubt <- function(finding, advice, cause = NULL, brief = NULL, details = NULL) {
  if (!is.null(finding)) {
    list(finding = finding, advice = advice, cause = cause, brief = brief, details = details)
  }
}

warn_of <- function(fit, checks) {
  for (check in checks) {
    found <- check(fit)
    if (!is.null(found)) {
      details <- sprintf("{found$details[%d]}", seq_along(found$details))
      lines <- c("{found$finding}", rlang::set_names(details, "x"), i = "{found$advice}")
      levnet_warn(found$cause, lines, brief = found$brief)
    }
  }
  fit
}

check_convergence <- function(fit, summary = NULL) {
  stop <- fit$stop_reason %||% ""
  if (stop == "separation") {
    doubt_separation(fit)
  } else if (stop == "runaway") {
    finding <- paste0(
      "The fit did not converge: the data do not determine ", name_culprits(fit),
      ", and the fit gets no worse as that runs on towards 0 or infinity."
    )
    doubt(finding, partial_curve_advice, "convergence", "a parameter runs off to 0 or infinity")
  } else if (stop == "degenerate") {
    # The warning of the rank says it.
    finding <- paste0("The fit did not converge: it ", stop_reasons[[stop]], ".")
    doubt(if (!is.null(summary)) finding, partial_curve_advice)
  } else if (!fit$converged && !any(fit$held_out) && stop != "time_limit") {
    how <- if (nzchar(stop)) {
      paste0(": it ", stop_reasons[[stop]], " after ", count_of(fit$iterations, "iteration"))
    }
    advice <- c(
      "Its diagnostics and intervals assume a minimum.",
      if (stop == "stalled") {
        "The model may be too rough in its parameters, or lose digits."
      } else {
        "Raise `max_iterations` in levnet_control()."
      },
      if (has_hidden_units(fit) && !is_penalised(fit)) {
        "Without a `decay`, weights may grow for ever."
      }
    )
    doubt(
      paste0("The fit did not converge", how, "."), paste(advice, collapse = " "), "convergence",
      "the fit did not converge"
    )
  }
}

partial_curve_advice <- paste(
  "The data may show only part of the curve, such as its straight beginning. Use a simpler model,",
  "hold a parameter with `fixed`, or measure over a wider range."
)

name_culprits <- function(fit) {
  culprits <- names(fit$coefficients)[fit[["findings"]]$culprits]
  if (length(culprits) > 0) list_some(culprits) else "a parameter"
}

doubt_separation <- function(fit) {
  response <- paste0("`", response_name(fit), "`")
  if (fit$family$link %in% names(link_powers)) {
    finding <- paste(
      "The fit drives the mean of", response, "to the edge of its range in some rows: the inputs",
      "separate them perfectly, or the minimum lies on that edge."
    )
    advice <- "The intervals assume a minimum inside that, and mean little. Simplify the model."
  } else {
    finding <- paste0(
      "Perfect separation: the inputs predict some rows of ", response,
      " exactly, so the weights grow without limit."
    )
    advice <- "Their values and errors mean nothing. The default `decay` keeps them finite."
  }
  doubt(finding, advice, "separation", "some means lie on the edge of their range")
}

# A network's search rejects such minima, and says so itself if it finds no other.
check_determined <- function(fit, summary = NULL) {
  warning <- is.null(summary)
  if (has_full_rank(fit) || warning && !is_nls(fit)) {
    return(NULL)
  }
  names <- undetermined_coefficients(fit)
  named <- if (warning) cli::format_inline("{.var {names}}") else list_some(names)
  advice <- c(
    "Simplify the model", if (is_nls(fit)) ", or hold a parameter with `fixed`",
    if (has_hidden_units(fit)) " with a smaller `size` or a `decay`", ".",
    if (is_nls(fit)) origin_advice(fit)
  )
  finding <- paste0(
    "The data do not determine ", if (length(names) > 0) named else "all the weights",
    ", so there are no intervals."
  )
  doubt(
    finding, paste(advice, collapse = ""), "rank_deficient",
    "the data do not determine every parameter",
    if (warning && fit$stop_reason == "degenerate") check_convergence(fit, list())$finding
  )
}

# A power or an exponential of such a variable overflows before it can follow the data.
origin_advice <- function(fit) {
  is_far <- function(values) {
    ends <- if (is.numeric(values) || is_time(values)) range(as.numeric(values), finite = TRUE)
    isTRUE(ends[2] > ends[1] && min(abs(ends)) > 20 * diff(ends))
  }
  far <- names(Filter(is_far, fit$data[input_names(fit)]))
  if (length(far) > 0) {
    paste0(
      " `", far[1], "` is far from 0 for its range, which can make a model overflow. Centre it, ",
      "as in ", far[1], " - min(", far[1], ")."
    )
  }
}

check_time <- function(fit, ...) {
  if (isTRUE(fit[["timed_out"]])) {
    finding <- paste0(
      "The search ran out of time, so this is the best fit of the ",
      count_of(sum(fit$overview$statuses), "start"), " so far",
      if (!fit$converged) ", which has not converged", ".",
      if (lacks_asked_size(fit)) " There was no time for the size that was asked for.",
      if (is.null(fit[["refits"]])) " No refits stand behind its stated error."
    )
    doubt(finding, "Raise `max_seconds` in levnet_control() for the whole search.", "time_limit")
  }
}

check_accepted <- function(fit, ...) {
  counts <- fit$overview$statuses
  if (!is_nls(fit) && !"ok" %in% names(counts)) {
    n_parameters <- length(fit$coefficients)
    doubt(
      sprintf(
        "Every minimum was rejected (%s); this is the best one.",
        toString(paste(counts, names(counts)))
      ),
      "Use a smaller `size`, a `decay`, or more starts.", "all_rejected",
      details = if (n_parameters >= count_used(fit)) {
        paste0(
          "The network has ", n_parameters, " parameters for ", count_of(count_used(fit), "row"),
          "."
        )
      }
    )
  }
}

# Their squares, and so the variances, are near the limits of a double.
check_magnitude <- function(fit, ...) {
  estimates <- if (!is.null(fit[["findings"]])) fit$coefficients else 1
  extreme <- estimates[abs(log10(abs(estimates))) > 100 & estimates != 0]
  if (length(extreme) > 0) {
    finding <- paste0(
      "The estimate of ", names(extreme)[1], " is ", format(extreme[[1]], digits = 2),
      ", so the model is close to overflow, and a better fit may lie beyond it."
    )
    advice <- "Centre or rescale the variables, as in (year / 2000)^b."
    doubt(finding, advice, "magnitude", "the model is close to overflow")
  }
}

check_rival <- function(fit, ...) {
  row <- fit[["findings"]]$rival
  if (length(row) > 0) {
    values <- describe_values(fit$findings$rival_theta, fit$coefficients)
    advice <- paste0(
      "The data cannot choose, and the intervals ignore it. Rule one out with a bound, or ",
      "take the other with use_candidate(fit, ", row, ")."
    )
    doubt(
      paste0("Another minimum fits about equally well, with ", values, "."), advice,
      "rival_minimum", "another minimum fits about equally well"
    )
  }
}

lacks_asked_size <- function(fit) {
  asked <- vapply(as.list(fit$specification$size), `[`, 0L, 1)
  length(asked) > 0 && !any(fit$size %in% asked)
}
