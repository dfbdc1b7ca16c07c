# Ordered classes, or grades, by cumulative logits: McCullagh's proportional odds. There is one
# output, and a grade up to the j-th has the probability plogis(thresholds[j] - output). Where the
# model has a constant of its own, the first threshold stays at 0.

ordinal_likelihood <- function(family, levels = NULL) {
  thresholds <- family[["thresholds"]] %||% 0
  new_likelihood(
    c("ordinal", "classes", "deviance"), family, levels, n_outputs = 1L, nuisance = "thresholds",
    joint = c(thresholds[1], log(diff(thresholds))), reaches = pmax(c(1, diff(thresholds)), 1),
    refuses = c("smoothness", "noise", "by")
  )
}

parse_response.levnet_ordinal <- function(likelihood, frame) {
  y <- frame[[1]]
  name <- names(frame)[1]
  if (is.character(y)) {
    levnet_abort("response", c(
      "{.var {name}} is text, which does not say in what order its grades come.",
      i = "Make it an ordered factor: {.code ordered({name}, levels = c(...))}."
    ))
  }
  response <- NextMethod()
  n_rows <- colSums(response_columns(response$y, response$levels) * (frame_weights(frame) %||% 1))
  empty <- c(setdiff(attr(frame, "grades"), response$levels), response$levels[n_rows == 0])
  if (any(n_rows == 0) && sum(n_rows > 0) > 1) {
    kept <- take(t(response$y), n_rows > 0)
    response$y <- if (nrow(kept) == 2) kept[2, ] else t(kept)
    response$levels <- response$levels[n_rows > 0]
  }
  if (length(empty) > 0 && sum(n_rows > 0) > 1) {
    levnet_warn("empty_grade", c(
      "{.var {name}} has no rows in {cli::qty(empty)}grade{?s} {.val {empty}}, which the fit leaves
       out.",
      i = "It will never predict {cli::qty(empty)}{?it/them}."
    ))
  }
  response
}

# The log odds of each threshold and of the middle of each grade, were there no input.
marginal_odds <- function(y, weights) {
  shares <- proportions(colSums(y * weights) + 1e-9)
  list(thresholds = qlogis(cumsum(shares)[-ncol(y)]), middles = qlogis(cumsum(shares) - shares / 2))
}

guess_nuisance.levnet_ordinal <- function(likelihood, response) {
  odds <- marginal_odds(response$y, response$weights %||% 1)$thresholds
  replace(likelihood$stored, "thresholds", list(odds - odds[1]))
}

# Least squares on `y` leads the way. The logistic distribution's information is a third.
core_response.levnet_ordinal <- function(likelihood, training, rows, scaling) {
  response <- NextMethod()
  odds <- marginal_odds(training$y, training$weights %||% 1)
  rough <- drop(response$y %*% odds$middles) - odds$thresholds[1]
  c(
    replace(response, "y", list(rough)),
    list(grades = response$y, rough = rough, information = response$weights / 3)
  )
}

output_scaling.levnet_ordinal <- function(likelihood, response, intercept) {
  list(intercept * weighted.mean(response$y - response$offset, response$weights), 1)
}

core_loss.levnet_ordinal <- function(likelihood, scaling) {
  scatter <- list(kind = "ordinal", thresholds = likelihood$stored$thresholds)
  list(kind = "linked", link = power_link(1)$core, scatter = scatter, scale = 1, dispersion = 1)
}

# For each row and grade, the logarithms of the probabilities of the grades `below` it, of those
# `above` it, and of its `own`: F(b) - F(a) = F(b) (1 - F(a)) (1 - exp(a - b)).
grade_logs <- function(thresholds, link) {
  from <- outer(-c(link), c(-Inf, thresholds), `+`)
  to <- outer(-c(link), c(thresholds, Inf), `+`)
  logs <- function(odds) array(plogis(odds, log.p = TRUE), dim(odds))
  widths <- log(-expm1(-diff(c(-Inf, thresholds, Inf))))
  list(
    below = logs(from), above = logs(-to),
    own = logs(to) + logs(-from) + rep(widths, each = length(link))
  )
}

inverse_link.levnet_ordinal <- function(likelihood, link) {
  unname(exp(grade_logs(likelihood$stored$thresholds, link)$own))
}

unit_deviances.levnet_ordinal <- function(likelihood, y, link, weights) {
  logs <- grade_logs(likelihood$stored$thresholds, link)$own
  pmax(2 * weights * rowSums(y * (log(y + (y == 0)) - logs)), 0)
}

# Each row's `score` and observed `information` on its output, at a weight of 1.
grade_scores <- function(likelihood, y, link) {
  logs <- grade_logs(likelihood$stored$thresholds, link)
  spread <- function(log_p) -exp(log_p) * expm1(log_p)
  list(
    score = rowSums(y * (exp(logs$below) - exp(logs$above))),
    information = pmax(rowSums(y * (spread(logs$below) + spread(logs$above))), 1e-100)
  )
}

deviance_residuals.levnet_ordinal <- function(likelihood, y, link, weights) {
  rising <- grade_scores(likelihood, y, link)$score >= 0
  sqrt(unit_deviances(likelihood, y, link, weights)) * (2 * rising - 1)
}

fitted_fields.levnet_ordinal <- function(likelihood, training, link) {
  weights <- row_weights(training, rep(TRUE, length(link)))
  rows <- grade_scores(likelihood, training$y, unname(link))
  list(
    linear.predictors = link, prior.weights = weights, working_weights = weights * rows$information,
    fitted.values = name_predictions(
      inverse_link(likelihood, link), names(link), likelihood$levels
    ),
    residuals = setNames(rows$score / rows$information, names(link))
  )
}

# The first threshold, and the logarithms of the gaps, which so stay positive.
with_joint.levnet_ordinal <- function(likelihood, values) {
  replace(likelihood$stored, "thresholds", list(cumsum(c(values[1], exp(values[-1])))))
}

joint_scores.levnet_ordinal <- function(likelihood, response, means, spent) {
  thresholds <- likelihood$stored$thresholds
  counts <- response$grades * response$weights
  last <- ncol(counts)
  odds <- outer(-means, thresholds, `+`)
  pulls <- colSums(counts[, -last] * plogis(-odds) - counts[, -1] * plogis(odds))
  gaps <- diff(thresholds)
  c(1, gaps) * (rev(cumsum(rev(pulls))) + c(0, colSums(counts)[-c(1, last)] / expm1(gaps)))
}

learn_nuisance.levnet_ordinal <- function(likelihood, response, means, edf, flexible) {
  at <- function(values) ordinal_likelihood(with_joint(likelihood, values))
  found <- stats::nlminb(
    likelihood$joint,
    function(values) sum(unit_deviances(at(values), response$grades, means, response$weights)) / 2,
    function(values) -joint_scores(at(values), response, means),
    lower = likelihood$joint - 3, upper = likelihood$joint + 3
  )
  list(family = with_joint(likelihood, found$par), log_likelihood = -found$objective)
}

# The first threshold stands for the model's constant, if it has one.
log_likelihood.levnet_ordinal <- function(likelihood, fit, deviance) {
  value <- log_likelihood.levnet_multinomial(likelihood, fit, deviance)
  structure(value, df = ncol(fit$nuisance[[1]]$root))
}

null_model.levnet_ordinal <- function(likelihood, fit) {
  y <- take(fit$y, weighted_rows(fit))
  response <- list(grades = y, weights = row_weights(fit))
  guess <- ordinal_likelihood(list(thresholds = marginal_odds(y, response$weights)$thresholds))
  found <- learn_nuisance(guess, response, fit$offset[weighted_rows(fit)] %||% numeric(nrow(y)))
  list(deviance = -2 * found$log_likelihood, df = nrow(y) - ncol(y) + 1)
}

# A probability's interval is built on its own log odds, whose gradient in the thresholds' joint
# parameters is its `own`.
interval_scales.levnet_ordinal <- function(likelihood, link, type) {
  if (type == "link") {
    return(list(list(value = identity)))
  }
  log_odds <- function(link, thresholds = likelihood$stored$thresholds) {
    logs <- grade_logs(thresholds, link)
    logs$own - pmax(logs$below, logs$above) - log1p(exp(-abs(logs$below - logs$above)))
  }
  slopes <- joint_slopes(likelihood, function(family) log_odds(link, family$thresholds))
  logs <- grade_logs(likelihood$stored$thresholds, link)
  lapply(seq_len(ncol(logs$own)), function(k) {
    list(
      value = function(link) log_odds(link)[, k], back = plogis, slope = dlogis,
      mix = cbind(tanh((logs$below[, k] - logs$above[, k]) / 2)),
      own = slopes[(k - 1) * length(link) + seq_along(link), , drop = FALSE]
    )
  })
}

likelihood_words.levnet_ordinal <- function(likelihood, response) {
  utils::modifyList(NextMethod(), list(
    description = paste("Family: ordinal, with grades", paste(likelihood$levels, collapse = " < ")),
    mean = "Probability", link = "A larger output makes the higher grades more likely."
  ))
}
