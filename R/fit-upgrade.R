# From the formats of earlier releases to the present one. Only the upgrade steps know of them.

upgrade_fit <- function(fit) {
  if (fit$format_version == format_version) {
    return(fit)
  }
  upgrade_format_2(if (fit$format_version == 1) upgrade_format_1(fit) else fit)
}

# Format 2 took only known_sd and trials from new data, and weights that follow from the inputs.
upgrade_format_2 <- function(fit) {
  known <- isTRUE(fit$family[["known"]]) && !is.null(fit$call$known_sd)
  unless_damaged({
    variables <- all.vars(fit$call$weights)
    of_inputs <- length(variables) > 0 && all(variables %in% input_names(fit))
    if (known || of_inputs || inherits(likelihood_of(fit), "levnet_binomial")) {
      weights <- fit$model[["(weights)"]]
      fit$precision <-
        learn_precision(fit$call, fit$data, environment(fit$terms), weights, length(weights), known)
    }
  })
  fit$format_version <- format_version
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
  # Their intervals stay the plain ones.
  old$arguments$control$refits <- 0L
  old$arguments$family <- check_family(old$arguments[["family"]] %||% "gaussian")
  fit$plain_band <- TRUE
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
  fit$fixed_order <- unless_damaged(ranking_1(fit$pool, old))
  if (kind == "levnet_committee") {
    fit$specification$committee <- list(n = old[["n"]])
    fit$rivals[c("rows", "share", "seen")] <- list(old$members, 0.5, FALSE)
  }
  fit$layers <- member_layers(fit)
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

# As committee_ranking(), by the rules of format 1, so that a saved fit's committee stays the same.
ranking_1 <- function(pool, old) {
  n <- length(old$tangent$leverages)
  loo <- misfit(likelihood_of(old), pool$loo_rmse^2, 1e-12 * old$settings$scaling$y_scale^2)
  by_input <- pool$strategy == "relevance"
  n_tuned <- (pool$strategy %in% c("evidence", "loo")) + by_input * (sum(old$network$kept) + 1)
  evidence <- -2 * (pool$log_evidence - 1.5 * pmin(n_tuned, pool$edf - 1)) / n
  score <- function(share) {
    scores <- share * evidence + (1 - share) * loo + by_input * pool$edf / (2 * n)
    scores <- if (old$settings$smoothness > 0) loo + 2 * pool$edf / n else scores
    scores <- if (any(old$held_out)) log(pool$validation_rmse^2) else scores
    replace(scores, is.na(scores), Inf)
  }
  all <- ranked_rows(pool, scores = score(0.3))
  lowest <- function(strategy) min(score(0.5)[all][pool$strategy[all] == strategy], Inf)
  outdone <- lowest("evidence") > lowest("relevance") + 0.1
  rows <- all[pool$strategy[all] != "evidence" | !outdone]
  margin <- 0.1 + (12 + 3 * pool$edf[all[1]]) / n
  list(all = all, worth = utils::head(rows[score(0.3)[rows] <= score(0.3)[rows[1]] + margin], 32))
}
