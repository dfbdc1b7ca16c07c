# What a fit's random effects say of other rows. Inputs that are `known` hold the fit's `problem`,
# their own `part` for the core, and their `shares` of each term's effect: 1 in a known group, 0 in
# a new one, and for serial noise the correlation with the last row of their series.

# The `inputs` of the training rows or of `newdata`, with what is known of them.
with_known <- function(inputs, fit, newdata = NULL, problem = new_problem(fit)) {
  n <- length(inputs$row_names)
  if (!is_dependent(fit) || n == 0) {
    return(inputs)
  }
  own <- core_effects(fit, 1)
  places <- if (is.null(newdata)) {
    list(memberships = own$memberships, shares = group_shares(own$shares, fit))
  } else {
    all <- seq_len(n + length(inputs$omitted))
    lapply(new_places(fit, newdata, own$effects$terms, length(all)), take, !all %in% inputs$omitted)
  }
  if (!any(places$shares > 0)) {
    return(inputs)
  }
  known <- list(problem = problem, shares = places$shares)
  if (is_serial(fit)) {
    # The noise goes on at the size that it had.
    last <- ncol(places$shares)
    sizes <- own$shares[match(places$memberships[, last], own$memberships[, last]), last]
    places$shares[, last] <- places$shares[, last] * sizes
  }
  # The core takes rows with a response, and any will do.
  response <- core_response(problem$likelihood, fit, weighted_rows(fit), fit$scaling)
  known$part <- c(
    core_inputs(fit$predictor, fit, inputs, rep(TRUE, n)), lapply(response, take, rep(1, n)), places
  )
  c(inputs, list(known = known))
}

# Fitted values hold the effects of groups, and leave serial noise to the residuals.
group_shares <- function(shares, fit) {
  shares[, ncol(shares)] <- shares[, ncol(shares)] * !is_serial(fit)
  shares
}

# The `memberships` and `shares` of `n` new rows. A column that they lack tells nothing.
new_places <- function(fit, newdata, terms, n) {
  dependence <- dependence_of(fit)
  newdata <- check_data(newdata, "newdata")
  evaluate <- function(expr) {
    if (is.language(expr) && all(intersect(all.vars(expr), names(fit$data)) %in% names(newdata))) {
      row_values(expr, read_integer64(newdata, FALSE), n, environment(fit$terms))
    }
  }
  clusters <- lapply(dependence$variables, function(expr) evaluate(expr) %||% rep(NA, n))
  find <- function(keys) match(group_codes(list2DF(clusters[names(keys)]), keys), group_codes(keys))
  found <- lapply(groupings(fit), function(grouping) find(grouping$keys))
  levels <- bind_columns(found[unlist(lapply(terms, `[[`, "grouping"))], n)
  shares <- 1 * !is.na(levels)
  if (is_serial(fit)) {
    used <- intersect(all.vars(dependence$time), intersect(names(fit$data), names(newdata)))
    newdata <- check_new_data(newdata, used, fit$data)
    peers <- if (is_grouped(fit)) find(fit$clusters) else rep(1, n)
    later <- after_series(fit, peers, as.double(evaluate(dependence$time) %||% rep(NA, n)))
    levels <- cbind(levels, later$level)
    shares <- cbind(shares, later$share)
  }
  list(memberships = replace(levels, is.na(levels), 1), shares = shares)
}

# For rows at those `times`, each in the series of one of the training rows `peers`: the last
# `level` of that series, and their correlation with it, which is 0 unless they come after it.
after_series <- function(fit, peers, times) {
  series <- serial_levels(fit)
  latest <- which(weighted_rows(fit))[order(-fit$times[weighted_rows(fit)])]
  last <- latest[match(series$series[peers], series$series[latest])]
  steps <- (times - fit$times[last]) / series$step
  share <- serial_components(fit$variances$components)$correlation^steps
  list(level = series$level[last], share = ifelse(steps > 0 & !is.na(steps), share, 0))
}

# What the effects add to a member's outputs.
known_shift <- function(member, known) {
  minimum <- with_predictor(member$minimum, known$problem$predictor)
  outputs <- drop_column(engine_condition(known$problem, minimum, known$part)$outputs)
  shift <- outputs - core_outputs(minimum$predictor, known$part, minimum$theta)
  replace(shift, is.na(shift), 0) * known$problem$scaling$y_scale
}

# The variance of a member's outputs with their effects, in units of the noise's. With several
# outputs it is of their sum weighted by `inputs$mix`.
known_variances <- function(member, inputs) {
  problem <- inputs$known$problem
  minimum <- with_predictor(member$minimum, problem$predictor)
  root <- engine_tangent(problem, minimum, whole = FALSE)$root
  covariances <- engine_condition(problem, minimum, inputs$known$part, root)$covariances
  mix <- inputs$mix %||% cbind(rep(1, nrow(covariances)))
  outputs <- seq_len(ncol(mix))
  rowSums(covariances * mix[, rep(outputs, ncol(mix))] * mix[, rep(outputs, each = ncol(mix))])
}

# The outputs of all the training rows without the effects of their groups.
population_outputs <- function(fit, inputs = model_inputs(fit)) {
  if (is_dependent(fit)) model_values(fit, inputs) else fitted_outputs(fit, TRUE)
}

# For each row and each component of the groups, the variance that a value of 1 adds to a new
# observation. Only the effects that the row does not share count.
unshared_variances <- function(fit, inputs) {
  terms <- effect_terms(fit)
  n <- length(inputs$row_names)
  member <- fit_members(fit)[[1]]
  slopes <- if (is_nls(fit)) member_jacobian(member, inputs) else inputs$mix %||% cbind(rep(1, n))
  variances <- matrix(0, n, length(fit$variances$components))
  for (k in seq_along(terms)) {
    unshared <- 1 - (inputs[["known"]]$shares[, k] %||% 0)
    own <- terms[[k]]$component
    variances[, own] <- variances[, own] + unshared * drop(slopes %*% terms[[k]]$direction)^2
  }
  variances
}

# The covariance of some of the rows that carry weight, in units of the noise's variance. Each
# grouping counts by the variance of its offset.
row_covariance <- function(fit, rows) {
  used <- which(weighted_rows(fit))[rows]
  components <- fit$variances$components
  covariance <- diag(length(used))
  if (is_serial(fit)) {
    serial <- serial_components(components)
    series <- serial_levels(fit)
    gaps <- abs(outer(fit$times[used], fit$times[used], `-`)) / series$step
    together <- outer(series$series[used], series$series[used], `==`)
    covariance <- (1 - serial$white) * together * serial$correlation^gaps +
      (serial$white + 1e-8) * covariance
  }
  all <- groupings(fit)
  information <- mean(row_information(new_problem(fit)$training))
  for (term in effect_terms(fit)[!duplicated(vapply(effect_terms(fit), `[[`, 0, "grouping"))]) {
    levels <- all[[term$grouping]]$level[used]
    shared <- outer(levels, levels, `==`)
    covariance <- covariance + information * components[term$component] * shared
  }
  covariance
}
