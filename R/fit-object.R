# What all fits share: plain data, under lm's names where lm has one.

format_version <- 1L

check_format <- function(fit) {
  if (!isTRUE(fit$format_version <= format_version)) {
    levnet_abort("format_version", c(
      "This fit has format {fit$format_version %||% 'unknown'}, but this version of levnet reads
       formats up to {format_version}.",
      i = "Update levnet, or fit the model again."
    ))
  }
  invisible(fit)
}

check_fit <- function(fit) {
  check_format(check_class(fit, "levmodel", "a fit from levnet() or levnls()"))
}

# A fit that knows its data but has no coefficients yet. `read` is from read_frame(), and
# `response` from read_response().
new_fit <- function(class, call, read, response, ...) {
  frame <- read$frame
  # do.call() puts the function itself there, and a saved fit would keep that version of it.
  if (is.function(call[[1]])) {
    call[[1]] <- str2lang(paste0("levnet::", class[length(class)]))
  }
  # A formula object in the call would bring its environment along.
  for (k in which(vapply(call, inherits, NA, "formula"))) {
    attributes(call[[k]]) <- NULL
  }
  fields <- list(
    call = call, terms = attr(frame, "terms"), model = frame, data = read$data, rows = read$rows,
    n_given = read$n_given, offset = frame_offset(frame),
    na.action = attr(frame, "na.action"), format_version = format_version, ...
  )
  structure(c(fields, response), class = c(class, "levmodel"))
}

stop_reasons <- c(
  stationary = "reached a stationary point",
  small_progress = "stopped making progress",
  exact_fit = "fitted the data exactly",
  iteration_limit = "reached the limit of iterations",
  early_stop = "stopped early, where the held-out rows did best,",
  separation = "met perfect separation",
  not_finite = "met a gradient that is not finite"
)

settle_values <- function(fit, tangent, inputs) {
  values <- model_values(fit, inputs)
  if (by_deviance(fit)) {
    fit <- settle_means(fit, values, inputs$row_names)
  } else {
    fit$fitted.values <- setNames(values, inputs$row_names)
    fit$residuals <- fit$y - fit$fitted.values
  }
  fit$tangent <- tangent
  fit$edf <- if (is_penalised(fit)) sum(tangent$leverages) else tangent$rank
  fit$df.residual <- length(tangent$leverages) * NCOL(values) - fit$edf
  fit
}

# Completes a fit that has its coefficients and its search. `tangent` is the engine's, with `root`
# in the data's units, so that vcov is s^2 root root'.
settle_fit <- function(fit, tangent, inputs = model_inputs(fit)) {
  stop <- fit$search$pool$stop[fit$search$row]
  iterations <- fit$search$pool$iterations[fit$search$row]
  tangent$full_rank <- tangent$rank == length(tangent$singular_values)
  fit <- settle_values(fit, tangent, inputs)
  fit$rank <- tangent$rank
  fit$converged <- has_converged(stop)
  fit$stop_reason <- stop
  fit$iterations <- iterations
  if (by_deviance(fit) && is_separated(fit$search$pool)[fit$search$row]) {
    fit$converged <- FALSE
    fit$stop_reason <- "separation"
    warn_separation(fit)
  } else if (!fit$converged && stop != "early_stop") {
    levnet_warn("convergence", c(
      paste0(
        "The fit did not converge: it ", stop_reasons[[stop]], " after ",
        count_of(iterations, "iteration"), "."
      ),
      i = "Its diagnostics and intervals assume a minimum.",
      i = if (stop == "iteration_limit") "Raise `max_iterations` in `levnet_control()`.",
      i = if (has_hidden_units(fit) && !is_penalised(fit)) {
        "Without a `decay`, weights may grow for ever."
      }
    ))
  }
  fit
}
