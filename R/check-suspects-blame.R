# Which value of a discordant row is to blame: the one whose repair brings the row into line.

# What the true value may have been multiplied by. A point seldom slips by more than one place.
slips <- c(-1, 10^c(1, -1, 2, -2, 3, -3))
slip_chances <- c(1, 1, 1, 0.1, 0.1, 0.1, 0.1)

reasons <- list(
  sign = "wrong sign", point = "slipped decimal point", code = "code for a missing value",
  far = "far from the other values", missed = "far from what the other rows predict"
)

describe_slip <- function(slip) ifelse(slip < 0, reasons$sign, reasons$point)

# `severity` is the error that the mistake causes, or how many ranges an input lies from the rest.
findings <- function(index, column, expected, reason, severity) {
  n <- length(index)
  list2DF(lapply(list(
    index = index, column = column, expected = expected, reason = reason, severity = severity
  ), rep_len, n))
}

# The errors that some rows would have with other values in one column, in units of their noise.
errors_with <- function(fit, screen, rows, column, values) {
  data <- take(fit$data, rows)
  data[[column]] <- values
  errors <- unless_refused({
    require_own_rows(fit, "No value can be tried in one row")
    measured <- measurements(fit, data)
    predicted <- screen$model$predict(measured)
    weights <- (frame_weights(fit$model)[rows] %||% 1) * measured$exposure
    # An uncertain prediction excuses only so much.
    variance <- 1 / weights + pmin(predicted$variance, 3 / weights)
    (measured$y - predicted$values) / (screen$noise_at(predicted$values) * sqrt(variance))
  })
  errors <- errors %||% rep(NA, length(rows))
  replace(errors, is.na(errors), Inf)
}

# For each of `rows`, the likeliest `slip` of a column and its `odds`, which are the likelihood of
# the repaired row.
likeliest_slip <- function(fit, screen, rows, column, limits = c(-Inf, Inf)) {
  repaired <- outer(fit$data[[column]][rows], slips, `/`)
  possible <- repaired >= limits[1] & repaired <= limits[2] & repaired != 0
  errors <- array(Inf, dim(repaired))
  errors[possible] <- errors_with(
    fit, screen, rows[row(repaired)[possible]], column, repaired[possible]
  )
  odds <- exp(-errors^2 / 2) * (abs(errors) < thresholds$usual) *
    rep(slip_chances, each = length(rows))
  best <- max.col(odds, "first")
  list(slip = slips[best], odds = odds[cbind(seq_along(rows), best)])
}

# The range of a column's ordinary values, with a margin for those that were not drawn.
usual_range <- function(values, place) {
  limits <- range(values[!place$apart])
  limits + c(-1, 1) * diff(limits) * min(3 / length(values), suspicion$apart_gap)
}

# The values of the response's variable at which the left side of the formula is `targets`, by
# Newton's method from the row that comes nearest.
untransform <- function(fit, rows, column, targets) {
  if (is.name(fit$terms[[2]]) || length(rows) == 0) {
    return(targets)
  }
  data <- take(fit$data, rows)
  miss <- function(values) {
    suppressWarnings(response_values(fit, replace(data, column, list(values)))) - targets
  }
  ranked <- order(fit$y)
  values <- fit$data[[column]][ranked[pmax(findInterval(targets, fit$y[ranked]), 1)]]
  reach <- 1
  for (iteration in seq_len(policy$brief_iterations)) {
    misses <- miss(values)
    nudge <- 1e-7 * (abs(values) + (values == 0))
    trial <- values - reach * misses * nudge / (miss(values + nudge) - misses)
    better <- (abs(miss(trial)) < abs(misses)) %in% TRUE
    values[better] <- trial[better]
    reach <- ifelse(better, 1, reach / 2)
  }
  replace(values, !(abs(miss(values)) <= 1e-6 * (abs(targets) + mad(fit$y))), NA)
}

# Inputs that lie apart. A code is a mistake whatever the response. Any other value is one if a
# repair accounts for the response and the value as given does not; or if it is far, unless the
# response bears it out, by being one that no ordinary value would give.
blame_outlying <- function(fit, screen, column, place) {
  values <- fit$data[[column]]
  rows <- which(if (is.null(screen)) place$far else place$apart)
  limits <- usual_range(values, place)
  code <- place$code[rows]
  expected <- rep(median(values[!place$apart]), length(rows))
  reason <- ifelse(code, reasons$code, reasons$far)
  ordinary <- range(values[!place$apart])
  severity <- abs(values[rows] - expected) / diff(ordinary)
  # A plain 99 comes about by chance too often to be gross, unless it is far out.
  severity[code & (values[rows] != 99 | severity > suspicion$far_gap)] <- Inf
  if (is.null(screen) || length(rows) == 0) {
    return(findings(rows, column, expected, reason, severity))
  }
  grid <- seq(ordinary[1], ordinary[2], length.out = 25)
  swept <- errors_with(fit, screen, rep(rows, length(grid)), column, rep(grid, each = length(rows)))
  swept <- matrix(swept, length(rows))
  borne_out <- is.finite(rowSums(swept)) &
    pmax(-row_maxima(swept), -row_maxima(-swept)) > thresholds$usual
  miss <- abs(errors_with(fit, screen, rows, column, values[rows]))
  contradicted <- miss > suspicion$least_cutoff & !place$tail[rows]
  repair <- likeliest_slip(fit, screen, rows, column, limits)
  repaired <- repair$odds > 0 & !code
  # Of the values that account for the response about as well as any, the most central.
  costs <- swept^2 + rep(seq(-2, 2, length.out = length(grid))^2, each = length(rows))
  expected <- ifelse(repaired, values[rows] / repair$slip, grid[max.col(-costs, "first")])
  reason[repaired] <- describe_slip(repair$slip[repaired])
  far <- place$far[rows] & !borne_out
  blamed <- code | far | repaired & contradicted
  severity <- ifelse(far & repaired, pmax(severity, miss), severity)
  findings(rows, column, expected, reason, severity)[blamed, ]
}

# Rows that the reference cannot predict. An input takes the blame only if its repair is too good
# for luck, which has more chances with more inputs, and fewer with a larger error.
blame_discordant <- function(fit, screen, measured, rows, places, response) {
  column <- c(response, response_name(fit))[1]
  scores <- screen$score[rows]
  expected <- gaussian_scale(likelihood_of(fit))$back(screen$expected[rows], measured$offset[rows])
  found <- findings(rows, column, expected, reasons$missed, scores)
  odds <- numeric(length(rows))
  for (name in response) {
    found$expected <- untransform(fit, rows, name, expected)
    repair <- likeliest_slip(fit, screen, rows, name)
    found$reason[repair$odds > 0] <- describe_slip(repair$slip[repair$odds > 0])
    code <- engine_are_codes(fit$data[[name]][rows]) &
      (repair$odds == 0 | scores > thresholds$gross)
    found$reason[code] <- reasons$code
    odds <- repair$odds + code
  }
  odds <- length(places) * pmax(odds, suspicion$luck / pmin(scores, 10 * suspicion$luck))
  for (name in names(places)) {
    values <- fit$data[[name]]
    repair <- likeliest_slip(fit, screen, rows, name, usual_range(values, places[[name]]))
    # A slip that shrinks values crowds them together, which makes each likelier.
    repair$odds <- repair$odds / pmin(abs(repair$slip), 1)
    better <- repair$odds > odds
    found[better, c("column", "expected", "reason")] <-
      list(name, (values[rows] / repair$slip)[better], describe_slip(repair$slip[better]))
    odds <- pmax(odds, repair$odds)
  }
  found
}
