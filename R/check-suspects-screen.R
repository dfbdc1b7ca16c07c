# Which responses the other rows cannot account for. Mistakes mask each other, so a reference is
# first fitted to the rows that agree best, and then takes in every row that it can predict.

# The best reference's `model`, and for each row of `measured`: its `expected` value, its `score`,
# which is its error in standard deviations, and which are `discordant`. Rows that are not
# `trusted` begin outside, and those that are `barred` stay there. NULL if there are too few rows.
screen_responses <- function(fit, measured, trusted, barred) {
  weights <- (frame_weights(fit$model) %||% 1) * measured$exposure
  rows <- evenly(seq_along(weights), suspicion$most_rows)
  few <- fit_rows(fit, rows)
  sample <- c(if (length(rows) < length(weights)) measurements(few) else measured, list(
    weights = weights[rows], trusted = trusted[rows], barred = barred[rows],
    least = gaussian_scale(likelihood_of(fit))$least
  ))
  sample <- c(sample, list(order = order(sample$y), typical_weight = median(sample$weights)))
  best <- best_screen(sample, c(
    own_references(fit$predictor, few, sample$weights, sample$trusted),
    general_references(few, sample, sample$weights, sample$trusted)
  ))
  if (is.null(best)) {
    return(NULL)
  }
  if (length(rows) < length(weights)) {
    predicted <- best$model$predict(measured)
    best[c("expected", "out")] <- list(predicted$values, TRUE)
    best$score <- score_errors(
      measured$y - predicted$values, 1 / weights + predicted$variance, predicted, best$noise_at
    )
  }
  discordant <- which(best$out & best$score > cutoff(length(weights), best$df))
  # So many are a sign of a poor reference, unless they are gross.
  crowded <- sum(!barred[discordant]) > most_mistakes(length(weights))
  c(best, list(discordant = discordant[!crowded | best$score[discordant] > thresholds$gross]))
}

# Each reference sets out from the best so far, so that a network which could bend to a mistake
# never sees it.
best_screen <- function(sample, references) {
  best <- NULL
  for (reference in references) {
    screen <- unless_refused(screen_by(reference, sample, best))
    if (!is.null(screen) && (is.null(best) || isTRUE(outdoes(screen, best, sample)))) {
      best <- c(screen, list(reference = reference))
    } else if (isTRUE(screen$model$minimum$predictor$size > policy$least_size)) {
      break
    }
  }
  if (is.null(best)) {
    return(NULL)
  }
  reference <- best$reference
  best <- if (most_mistakes(length(best$out)) > 3) probe_holes(best, sample) else best
  without_unchecked(best, reference, sample)
}

# A reference passes through some rows whatever their values, as it does through the corners of a
# factorial that has lost one. A miss that rests on such rows may as well be theirs, or the
# reference's, so only a value that is wild by itself keeps the blame.
without_unchecked <- function(screen, reference, sample) {
  unchecked <- !screen$out & is.nan(screen$error)
  doubted <- screen$out & sample$trusted
  if (any(unchecked) && any(doubted)) {
    keep <- !screen$out & !unchecked
    again <- unless_refused(judge_rows(reference(keep, screen$model), sample, keep))
    screen$score[doubted] <- pmin(screen$score, again$score %||% 0)[doubted]
  }
  screen
}

# A cluster of mistakes can bend even a robust fit, but leaves a misfit around it. So the reference
# starts again without such a neighbourhood. It grows back into a real feature, but not over a jump.
probe_holes <- function(best, sample) {
  x <- scale(sample$x, FALSE, apply(sample$x[sample$trusted, , drop = FALSE], 2, sd))
  x <- t(x[, is.finite(colSums(x)), drop = FALSE])
  misfit <- ifelse(best$out, 0, pmin(best$score, suspicion$least_cutoff)^2)
  centres <- utils::head(order(-misfit), suspicion$hole_centres)
  ranks <- sapply(centres, function(row) rank(colSums((x - x[, row])^2), ties.method = "first"))
  near <- ranks <= most_mistakes(ncol(x))
  misfits <- colSums(near * misfit)
  reference <- best$reference
  for (hole in seq_len(suspicion$holes)) {
    centre <- which.max(misfits)
    misfits[near[centres, centre]] <- 0
    guide <- list(score = ifelse(best$out, 0, -ranks[, centre]), model = best$model)
    screen <- unless_refused(screen_by(reference, sample, guide))
    handicap <- if (sum(screen$out) > sum(best$out)) 0 else suspicion$least_gain
    if (!is.null(screen) && isTRUE(gain_over(best, screen, sample) > handicap)) {
      best <- screen
    }
  }
  best
}

# On the rows that both keep, so that bending to a mistake earns nothing. Either pays for leaving
# out more rows than can be mistakes.
gain_over <- function(holder, challenger, sample) {
  both <- !challenger$out & !holder$out & is.finite(challenger$error + holder$error)
  loss <- function(screen) {
    excess <- max(mean(screen$out[sample$trusted]) - suspicion$most_share, 0)
    log(mean((sample$weights * screen$error^2)[both])) + suspicion$excess_cost * excess
  }
  loss(holder) - loss(challenger)
}

# Chance favours a challenger for being one more try, and for each further row that it leaves out.
# One that only takes more rows in need be no better. If it leaves less noise by an F test, the
# holder is a misfit, however hard a design's corners are to predict.
outdoes <- function(challenger, holder, sample) {
  dropped <- sum(challenger$out & !holder$out)
  luck <- suspicion$least_gain + suspicion$choice_cost * (1 + dropped) / challenger$df
  acquits <- dropped == 0 && any(holder$out & !challenger$out)
  noise <- function(screen) mean(screen$noise_at(sample$y[!holder$out])^2)
  quieter <- noise(holder) / noise(challenger) > qf(1 - thresholds$level, holder$df, challenger$df)
  acquits && quieter || gain_over(holder, challenger, sample) > if (acquits) 0 else luck
}

screen_by <- function(reference, sample, former) {
  judge <- function(keep, screen) judge_rows(reference(keep, screen$model), sample, keep)
  screen <- NULL
  guide <- former %||% (screen <- judge(sample$trusted, NULL))
  for (step in seq_len(policy$trimming_steps)) {
    keep <- best_rows(guide, sample$trusted)
    if (identical(!keep, screen$out)) break
    guide <- screen <- judge(keep, screen)
  }
  seen <- list()
  for (step in seq_len(policy$most_rounds)) {
    seen <- c(seen, list(keep))
    following <- !sample$barred & !discordant(screen, sample$barred)
    # A row that goes in and out by turns stays in.
    if (sum(following) <= sum(keep) && any(vapply(seen, identical, NA, following))) {
      break
    }
    keep <- following
    screen <- judge(keep, screen)
  }
  if (screen$df >= 1) screen
}

best_rows <- function(screen, trusted) {
  dropped <- min(2 * suspicion$most_share * sum(trusted), (sum(trusted) - screen$model$edf) / 3)
  ranks <- rank(replace(screen$score, !trusted, Inf), ties.method = "first")
  ranks <= sum(trusted) - max(round(dropped), 0)
}

# A kept row's error is that of leave-one-out.
judge_rows <- function(model, sample, keep) {
  predicted <- model$predict(sample)
  weights <- sample$weights
  freedom <- replace(pmax.int(1 - weights * predicted$variance, 1e-10), !keep, 1)
  error <- (sample$y - predicted$values) / freedom
  variance <- 1 / (weights * freedom) + replace(predicted$variance, keep, 0)
  df <- sum(keep) - model$edf
  least <- max(sample$least, least_noise(sample, keep, isTRUE(model$minimum$predictor$size > 0)))
  informative <- keep & freedom > 1e-6
  z <- (error / sqrt(variance))[informative]
  noise_at <- noise_curve(predicted$values[informative], z, freedom[informative], least)
  error[keep & !informative] <- NaN
  score <- score_errors(error, variance, predicted, noise_at)
  # Nor does a row count towards its own noise. One that the reference passes through never did.
  counted <- keep & freedom > 1 - thresholds$leverage
  own <- pmin.int(score, thresholds$usual)^2 * counted
  score <- score * sqrt(pmax.int(df - counted, 0) / pmax.int(df - own, 1e-6))
  list(
    model = model, df = df, noise_at = noise_at, out = !keep, expected = sample$y - error,
    error = error, score = replace(score, is.na(score), 0)
  )
}

score_errors <- function(error, variance, predicted, noise_at) {
  spread <- sqrt(noise_at(predicted$values)^2 * variance + predicted$overshoot^2)
  abs(error) / (spread * predicted$doubt)
}

# Rounding is noise too, and a network only approximates exact data.
least_noise <- function(sample, keep, approximate) {
  y <- sample$y[sample$order][keep[sample$order]]
  steps <- y[-1] - y[-length(y)]
  rounding <- if (mean(steps == 0) > 0.5 && any(steps > 0)) min(steps[steps > 0]) / sqrt(12) else 0
  share <- if (approximate) suspicion$network_accuracy else sqrt(policy$exact_share)
  max(rounding, share * sqrt(var(y)), 1e-12 * max(abs(y))) * sqrt(sample$typical_weight)
}

# The noise's standard deviation as a function of the mean, from errors `z` that each count for
# their `freedom`.
noise_curve <- function(means, z, freedom, least) {
  unit <- sqrt(sum(freedom * z^2) / sum(freedom))
  if (!isTRUE(unit > least)) {
    return(function(at) rep(least, length(at)))
  }
  model <- offer_power(even_scatter(z / unit, list(centre = means), freedom), 0)
  model <- offer_terms(model, list(list(kind = "prediction", knots = place_knots(means))))
  function(at) pmax.int(unit * scatter_scale(model, list(centre = at)), least)
}

# Bonferroni's limit for the largest of n errors.
cutoff <- function(n, df) max(-qt(thresholds$level / (2 * n), max(df, 0.1)), suspicion$least_cutoff)

# The rows to leave out next. Leaving out the worst k of n rows flatters the rest, so together
# they must also pass an F test that allows for the choose(n, k) ways to pick them.
discordant <- function(screen, barred) {
  scores <- screen$score
  df <- max(screen$df, 0.1)
  limits <- c(cutoff(sum(!barred), df - 1), cutoff(sum(!barred), df))[1 + screen$out]
  out <- !barred & scores > limits
  if (any(out) && identical(out, screen$out & !barred)) {
    k <- seq_len(sum(out))
    levels <- log(thresholds$level) - lchoose(sum(!screen$out) + k, k)
    chances <- pf(cumsum(sort(scores[out])^2) / k, k, df, lower.tail = FALSE, log.p = TRUE)
    out[which(out)[which.min(scores[out])]] <- all(chances < levels)
  }
  out
}
