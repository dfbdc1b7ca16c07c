# Which responses the other rows cannot account for. Mistakes mask each other, so a reference is
# first fitted to the rows that agree best, and then takes in every row that it can predict.

# For each row of `measured`: its `expected` value and its `error` without it, the standard
# deviations of its `noise` and of that error (`spread`), and whether it is `out`. Rows that are not
# `trusted` begin outside, and those that are `barred` stay there. NULL if there are too few rows.
screen_responses <- function(fit, measured, trusted, barred) {
  weights <- (frame_weights(fit$model) %||% 1) * measured$exposure
  rows <- evenly(seq_along(weights), suspicion$most_rows)
  few <- fit_rows(fit, rows)
  sample <- c(if (length(rows) < length(weights)) measurements(few) else measured, list(
    weights = weights[rows], trusted = trusted[rows], barred = barred[rows],
    least = gaussian_scale(likelihood_of(fit))$least
  ))
  best <- best_screen(sample, c(
    own_references(fit$predictor, few, sample$weights, sample$trusted),
    general_references(few, sample, sample$weights, sample$trusted)
  ))
  if (is.null(best) || length(rows) == length(weights)) {
    return(best)
  }
  predicted <- best$model$predict(measured)
  noise <- best$noise_at(predicted$values)
  whole <- list(
    expected = predicted$values, error = measured$y - predicted$values,
    noise = noise / sqrt(weights), spread = noise * sqrt(1 / weights + predicted$variance)
  )
  whole$out <- barred | abs(whole$error) > cutoff(length(weights), best$df) * whole$spread
  replace(best, names(whole), whole)
}

# Each reference sets out from the best so far, so that a network which could bend to a mistake
# never sees it. For the same reason they are compared only on the rows that both keep.
best_screen <- function(sample, references) {
  best <- NULL
  for (reference in references) {
    screen <- if_possible(screen_by(reference, sample, best))
    if (is.null(screen)) {
      next
    }
    both <- !screen$out & !(best$out %||% FALSE)
    loss <- function(one) {
      excess <- max(mean(one$out[sample$trusted]) - suspicion$most_share, 0)
      log(mean((sample$weights * one$error^2)[both & is.finite(screen$error + best$error)])) +
        suspicion$excess_cost * excess
    }
    if (is.null(best) || isTRUE(loss(screen) < loss(best) - suspicion$least_gain)) {
      best <- screen
    } else if (isTRUE(screen$model$size >= suspicion$patient_size)) {
      break
    }
  }
  best
}

screen_by <- function(reference, sample, former) {
  judge <- function(keep, screen) judge_rows(reference(keep, screen$model), sample, keep)
  screen <- NULL
  guide <- former %||% (screen <- judge(sample$trusted, NULL))
  for (step in seq_len(suspicion$trimming_steps)) {
    keep <- best_rows(guide, sample$trusted)
    guide <- screen <- judge(keep, screen)
  }
  for (step in seq_len(suspicion$growing_steps)) {
    following <- !sample$barred & !discordant(screen, sample$barred)
    if (identical(following, keep)) {
      break
    }
    keep <- following
    screen <- judge(keep, screen)
  }
  if (screen$df >= 1) screen
}

best_rows <- function(screen, trusted) {
  dropped <- min(suspicion$trimmed_share * sum(trusted), (sum(trusted) - screen$model$edf) / 3)
  scores <- replace(abs(screen$error) / screen$spread, !trusted, Inf)
  scores[is.na(scores)] <- 0
  rank(scores, ties.method = "first") <= sum(trusted) - max(round(dropped), 0)
}

# A kept row's error is that of leave-one-out.
judge_rows <- function(model, sample, keep) {
  predicted <- model$predict(sample)
  weights <- sample$weights
  freedom <- ifelse(keep, pmax(1 - weights * predicted$variance, 1e-10), 1)
  error <- (sample$y - predicted$values) / freedom
  variance <- ifelse(keep, 1 / (weights * freedom), 1 / weights + predicted$variance)
  df <- sum(keep) - model$edf
  least <- max(sample$least, least_noise(sample, keep, isTRUE(model$size > 0)))
  informative <- keep & freedom > 1e-6
  noise_at <- noise_curve(
    predicted$values[informative], (error^2 / variance)[informative], freedom[informative], least
  )
  noise <- noise_at(predicted$values)
  list(
    model = model, df = df, noise_at = noise_at, out = !keep, expected = sample$y - error,
    error = replace(error, keep & !informative, NaN), noise = noise / sqrt(weights),
    spread = noise * sqrt(variance)
  )
}

# Rounding is noise too, and a network only approximates exact data.
least_noise <- function(sample, keep, approximate) {
  y <- sort(sample$y[keep])
  steps <- diff(y)
  rounding <- if (mean(steps == 0) > 0.5 && any(steps > 0)) min(steps[steps > 0]) / sqrt(12) else 0
  share <- if (approximate) suspicion$network_accuracy else sqrt(policy$exact_share)
  max(rounding, share * sd(y), 1e-12 * max(abs(y))) * sqrt(median(sample$weights))
}

# The noise's standard deviation as a function of the mean. Its logarithm is linear in the mean and
# in the mean's rank where that pays by the BIC, and is otherwise constant.
noise_curve <- function(means, squares, shares, least) {
  overall <- max(weighted.mean(squares, shares), least^2)
  sorted <- sort(means)
  ends <- range(sorted)
  basis <- function(at) {
    cbind(1, findInterval(at, sorted), pmin(pmax(at, ends[1]), ends[2]) - ends[1])
  }
  x <- basis(means)
  logs <- numeric(length(means))
  for (step in seq_len(suspicion$scoring_steps)) {
    scoring <- lm.wfit(x, logs + pmin(squares / overall / exp(logs) - 1, 10), shares)
    logs <- pmax(scoring$fitted.values, 2 * log(suspicion$quietest))
  }
  gain <- sum(shares * (squares / overall * (1 - exp(-logs)) - logs))
  if (!isTRUE(gain > 2 * log(length(means)))) {
    return(function(at) rep(sqrt(overall), length(at)))
  }
  coefficients <- replace(scoring$coefficients, is.na(scoring$coefficients), 0)
  function(at) {
    pmax(sqrt(overall) * pmax(exp(c(basis(at) %*% coefficients) / 2), suspicion$quietest), least)
  }
}

# Bonferroni's limit for the largest of n errors.
cutoff <- function(n, df) max(-qt(suspicion$level / (2 * n), max(df, 0.1)), suspicion$least_cutoff)

# The rows to leave out next. Leaving out the worst k of n rows flatters the rest, so together
# they must also pass an F test that allows for the choose(n, k) ways to pick them.
discordant <- function(screen, barred) {
  scores <- abs(screen$error) / screen$spread
  scores[is.na(scores)] <- 0
  df <- max(screen$df, 0.1)
  out <- scores > cutoff(sum(!barred), df) & !barred
  if (any(out) && identical(out, screen$out & !barred)) {
    k <- seq_len(sum(out))
    levels <- log(suspicion$level) - lchoose(sum(!screen$out) + k, k)
    chances <- pf(cumsum(sort(scores[out])^2) / k, k, df, lower.tail = FALSE, log.p = TRUE)
    out[which(out)[which.min(scores[out])]] <- all(chances < levels)
  }
  out
}
