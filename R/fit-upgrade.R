# From the formats of earlier releases to the present one. Only the upgrade steps know of them.

upgrade_fit <- function(fit) {
  if (fit$format_version == format_version) {
    return(fit)
  }
  upgrade_format_2(if (fit$format_version == 1) upgrade_format_1(fit) else fit)
}

upgrade_format_2 <- function(old) {
  fit <- unless_damaged(without_pool_2(with_scatter_2(with_precision_2(unclass(old)))))
  new_fit(fit, intersect(c("levnet", "levnet_committee", "levnls"), class(old)))
}

# Format 2 pointed into the pool for its minima, and one search with one set of refits served a
# network and its committee.
without_pool_2 <- function(fit) {
  fit$pool$second <- fit$pool$second %||% integer(length(fit$pool$size))
  pool <- fit$pool
  fit$averaged <- TRUE
  fit$minima <- lapply(fit$members, keep_minimum, fit)
  fit$overview <- search_overview(pool, fit$members, pool$loo_rmse)
  fit$rivals$minima <- lapply(fit$rivals$rows, keep_minimum, fit)
  if (!is.null(fit$rivals$bend)) {
    fit$rivals$bend$minimum <- keep_minimum(fit$rivals$bend$row, fit)
  }
  if (length(fit[["findings"]]$rival) > 0) {
    fit$findings$rival_theta <- pool$theta[[fit$findings$rival]]
  }
  own <- if (is.null(fit$coefficients)) "average" else "single"
  if (own == "single" && !isTRUE(fit$members == fit$refits$row)) {
    fit$refits <- NULL
  } else if (isTRUE(fit$refits$n_folds > 0)) {
    fit$refits[c("outputs", "variance")] <- fit$refits[paste0(own, c("", "_variance"))]
  }
  fit
}

# Format 2 took only known_sd and trials from new data, and weights that follow from the inputs.
with_precision_2 <- function(fit) {
  known <- isTRUE(fit$family[["known"]]) && !is.null(fit$call$known_sd)
  variables <- all.vars(fit$call$weights)
  of_inputs <- length(variables) > 0 && all(variables %in% input_names(fit))
  if (known || of_inputs || inherits(likelihood_of(fit), "levnet_binomial")) {
    weights <- fit$model[["(weights)"]]
    fit$precision <-
      learn_precision(fit$call, fit$data, environment(fit$terms), weights, length(weights), known)
  }
  fit
}

# Format 2 modelled the log variance: by ramps from 0 to 1 and a straight trend for each variable,
# and then any power. Its doubt was two thirds of the present one.
with_scatter_2 <- function(fit) {
  old <- fit[["noise_model"]]
  if (is.null(old)) {
    return(fit)
  }
  terms <- list(list(kind = "level"))
  map <- diag(length(old$theta))
  last <- 1
  for (j in which(lengths(old$knots) > 1)) {
    widths <- diff(old$knots[[j]])
    steps <- last + seq_along(widths)
    last <- max(steps) + 1
    map[c(steps, last), last] <- c(3 * proportions(widths), 0)
    map[1, ] <- map[1, ] + colSums(map[steps, , drop = FALSE]) / 2
    terms <- c(terms, list(list(kind = "input", column = j, knots = old$knots[[j]])))
  }
  power <- if (!is.null(old[["power"]])) c(old$power, kind = "power", origin = log(old$power$least))
  kept <- 1 - (old[["ridge"]] %||% 0) * rowSums(old$root^2)[seq_len(last)[-1]]
  fit$noise_model <- c(old[c("terms", "xlevels", "contrasts")], list(
    edf = length(old$theta) - last + round(sum(kept), 4), scatter = list(
      terms = c(terms, Filter(length, list(power))), theta = drop(map %*% old$theta) / 2,
      covariance = tcrossprod(map %*% old$root) / (2 * scatter_rules$doubt)
    )
  ))
  fit
}

unless_damaged <- function(expr) with_levnet_errors(expr, "damaged_fit", "The fit is damaged.")

upgrade_format_1 <- function(old) {
  kind <- intersect(c("levnet", "levnet_committee", "levnls"), class(old))
  fit <- c(unclass(old), old$search[c("resampling", "at_limit", "by_hand")])
  fit$pool <- unless_damaged(upgrade_pool_1(old$search))
  fit$members <- old$members %||% old$search$row
  fit$degree <- unname(form_degrees[fit$pool$form[fit$members]])
  fit$roots <- lapply(old$networks %||% list(old$tangent), `[[`, "root")
  fit$tangent[c("root", "rank", "free_constant")] <- NULL
  # Format 1 made no refits.
  old$arguments$control$refits <- 0L
  old$arguments$family <- check_family(old$arguments[["family"]] %||% "gaussian")
  fit$noise_model <- old[["noise"]]
  fit$rivals <- list(rows = old$rivals$rows, gap = old$rivals$gap %||% 0, share = 1, seen = TRUE)
  if (kind == "levnls") {
    fit$specification <- formula_specification(old$arguments)
    fit$predictor <- formula_predictor(old$formula, old$skeleton, old$lower, old$upper)
    return(new_fit(c(fit, list(scaling = no_scaling(0))), kind))
  }
  fit$specification <- network_specification(c(old$arguments, degree = 1L))
  fit$predictor <- network_predictor(sum(old$network$kept), 0L, old$skip, old$settings$n_outputs)
  fit$scaling <- old$settings$scaling
  fit$columns <- list(names = old$network$columns, assign = old$assign)
  fit$columns[c("kept", "limits")] <- old$network[c("kept", "limits")]
  if (kind == "levnet_committee") {
    fit$specification$committee <- list(n = old[["n"]])
    fit$rivals[c("rows", "share", "seen")] <- list(old$members, 0.5, FALSE)
  }
  fit$layers <- if (kind == "levnet") fit$size else as.list(fit$size)
  new_fit(fit, kind)
}

# Format 1 kept the scores in a table beside the pool.
upgrade_pool_1 <- function(search) {
  pool <- search$pool
  table <- as.list(search$table)
  table$validation_rmse <- table$validation_rmse %||% rep(NA_real_, length(pool$loss))
  table$second <- integer(length(table$size))
  table$form <- ifelse(is.na(table$size), "formula", "plain")
  table$separated <- pool$n_penalised == 0 & pool$least_mean < 1e-9 & !is.na(pool$loss) &
    (pool$condition > 1e4 | pool$loss < 1e-6)
  kept <- c(
    "theta", "decays", "implicit_decay", "stop", "training_curve", "validation_curve", "polished"
  )
  c(pool[kept], table[setdiff(names(table), c("decay", "converged", "chosen"))])
}
