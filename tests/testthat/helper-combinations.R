# Fits that combine features, and all that can be asked of a fit. test-combinations.R draws from
# these. A new feature adds an entry to `features`, and a new method one to `every_method`.

combination_data <- function(n = 54) {
  data <- data.frame(
    x = runif(n, 0.2, 4), z = runif(n), g = gl(3, 1, n, c("a", "b", "c")),
    lot = rep(1:2, each = n / 2), batch = rep(1:6, each = n / 6), hour = cumsum(runif(n)),
    w = sample(c(0.5, 1.5, 2.5), n, TRUE), often = sample(0:2, n, TRUE, c(1, 6, 3)), trials = 12
  )
  mean <- 3 * data$x / (0.8 + data$x) + 0.5 * data$z + rnorm(6, 0, 0.05)[data$batch]
  chance <- plogis(2 * (mean - 2.2))
  data$day <- as.Date("2020-01-01") + sample(200, n)
  data$m <- I(sin(outer(data$x + data$z, seq_len(24) / 5)) + rnorm(24 * n, 0, 0.05))
  data <- transform(
    data, y = mean + rnorm(n, 0, 0.15), y2 = data$z + rnorm(n, 0, 0.2), count = rpois(n, 3 * mean),
    amount = mean * rgamma(n, 60, 60), hits = rbinom(n, 12, chance), event = runif(n) < chance,
    grade = cut(mean + rnorm(n, 0, 0.5), c(-Inf, 1.9, 2.5, Inf)),
    floored = pmax(mean - 2 + rnorm(n, 0, 0.15), 0)
  )
  transform(data, reading = ifelse(data$amount < 1.9, "<1.9", signif(data$amount, 4)))
}

# A plan has the `response`, a network's further `terms` or a formula's `model`, the other
# `arguments`, and what to do `before` with the data and `after` with the fit.
network <- function(...) list(kind = "levnet", ...)
formula_only <- function(...) list(kind = "levnls", ...)
with_holes <- function(data) {
  data$z[c(3, 11, 20, 31, 40)] <- NA
  data$y[8] <- NA
  data
}
opaque_curve <- function(x, top, half) vapply(x, function(one) top * one / (half + one), 0)

features <- list(
  poisson = list(response = quote(count), arguments = alist(family = poisson())),
  quasipoisson = list(response = quote(count), arguments = alist(family = quasipoisson())),
  negbin = list(response = quote(count), arguments = alist(family = "negbin")),
  gamma = list(response = quote(amount), arguments = alist(family = Gamma("log"))),
  student = list(arguments = alist(family = "student")),
  trials = network(
    response = quote(cbind(hits, trials - hits)), arguments = alist(family = binomial)
  ),
  two_classes = network(response = quote(event)),
  three_classes = network(response = quote(grade)),
  ordinal = list(response = quote(grade), arguments = alist(family = "ordinal")),
  run_outs = list(response = quote(survival::Surv(pmin(y, 2.6), y < 2.6))),
  inspected = list(
    response = quote(survival::Surv(floor(4 * y) / 4, ceiling(4 * y) / 4, type = "interval2"))
  ),
  below_limit = list(response = quote(log(reading))),
  responses = network(response = quote(cbind(y, y2))),
  floor = list(response = quote(floored)),
  logged = list(response = quote(log(amount))),
  weights = list(arguments = alist(weights = w)),
  computed_weights = list(arguments = alist(weights = mean(x) / x)),
  zero_weights = list(arguments = alist(weights = w * (z > 0.1))),
  known_sd = list(arguments = alist(known_sd = 0.05 * max(x))),
  small_sd = list(arguments = alist(known_sd = 0.02 * w)),
  frequencies = list(arguments = alist(frequencies = often)),
  noise = list(arguments = alist(noise = ~x)),
  noise_by_mean = list(arguments = alist(noise = ~.fitted)),
  subset = list(arguments = alist(subset = x < 3.7)),
  excluded = list(before = with_holes, arguments = alist(na.action = na.exclude)),
  filled = list(before = with_holes, arguments = alist(na.action = na_impute)),
  row_names = list(before = function(data) {
    `row.names<-`(data, paste0("run", rev(rownames(data))))
  }),
  replicates = list(before = function(data) transform(data, x = ceiling(x), z = round(z))),
  groups = list(arguments = alist(groups = ~batch)),
  nested = list(arguments = alist(groups = ~ batch / (z > 0.5))),
  serial = list(arguments = alist(serial = ~hour)),
  in_order = list(arguments = alist(serial = TRUE)),
  linear = network(arguments = alist(size = 0)),
  quadratic = network(arguments = alist(size = 0, degree = 2)),
  whole_search = network(arguments = alist(size = NULL)),
  two_layers = network(arguments = alist(size = list(c(2, 2)))),
  skip = network(arguments = alist(skip = TRUE)),
  decay = network(arguments = alist(decay = 0.1)),
  relevance = network(arguments = alist(decay = "relevance")),
  smoothness = network(arguments = alist(smoothness = 0.01)),
  early_stop = network(arguments = alist(early_stop = 0.25)),
  monotone = network(arguments = alist(monotone = c(x = 1))),
  scheme = network(arguments = alist(select = k_fold(2))),
  offset = network(terms = quote(offset(z / 10))),
  category = network(terms = quote(g)),
  interaction = network(terms = quote(g:z)),
  summary_term = network(terms = quote(I((x - mean(x))^2))),
  aliased = network(terms = quote(I(2 * x))),
  date = network(terms = quote(day)),
  wide = network(terms = quote(m)),
  committee = network(after = function(fit) committee(fit)),
  other_candidate = network(after = function(fit) use_candidate(fit, nrow(candidates(fit)))),
  saved = list(after = function(fit) unserialize(serialize(fit, NULL))),
  start = formula_only(arguments = alist(start = c(top = 3, half = 1, b = 0.5))),
  opaque = formula_only(model = quote(opaque_curve(x, top, half) + b * z)),
  indexed = formula_only(model = quote(top[g] * x / (half + x) + b * z)),
  centred = formula_only(model = quote(top * x / (half + x) + b * (z - mean(z)))),
  twins = formula_only(model = quote(low + (top - low) / (1 + (half / x)^2) + b * z)),
  states = formula_only(
    model = quote(s + b * z),
    arguments = alist(states = differential(s ~ (top - s) / half, time = "x"))
  ),
  shared = formula_only(
    response = quote(cbind(y, y2)), model = quote(cbind(top * x / (half + x) + b * z, 2 * b * z))
  ),
  random = formula_only(arguments = alist(random = top ~ 1 | batch)),
  fixed = formula_only(arguments = alist(fixed = c(b = 0.5))),
  bounds = formula_only(arguments = alist(lower = c(half = 0), upper = c(b = 0.45))),
  by = formula_only(arguments = alist(by = ~lot))
)

# Two or three features that suit one of the two fitters, as a `call` and its `data`. One of them
# may be `forced` by name.
draw_combination <- function(forced = NULL) {
  kind <- c(features[[c(forced, "saved")[1]]]$kind, sample(c("levnet", "levnls"), 1, prob = 2:1))[1]
  suited <- Filter(function(feature) (feature$kind %||% kind) == kind, features)
  chosen <- c(features[forced], sample(suited, sample(2:3, 1) - length(forced)))
  part <- function(name) unname(Filter(Negate(is.null), lapply(chosen, `[[`, name)))
  usual <- if (kind == "levnet") {
    Reduce(function(sum, term) call("+", sum, term), part("terms"), quote(x + z))
  } else {
    quote(top * x / (half + x) + b * z)
  }
  formula <- call("~", c(part("response"), quote(y))[[1]], c(part("model"), usual)[[1]])
  small <- if (kind == "levnet") alist(size = 0:2, n_starts = 2)
  arguments <- c(do.call(c, part("arguments"), quote = TRUE), small)
  arguments <- arguments[!duplicated(names(arguments))]
  list(
    names = names(chosen), call = as.call(c(as.name(kind), formula, quote(data), arguments)),
    data = Reduce(function(data, change) change(data), part("before"), combination_data()),
    after = part("after")
  )
}

every_method <- alist(
  print(fit), print(summary(fit)), coef(fit), vcov(fit), confint(fit), fitted(fit), residuals(fit),
  residuals(fit, "pearson"), weights(fit), deviance(fit), sigma(fit), nobs(fit), df.residual(fit),
  logLik(fit), formula(fit), model.frame(fit), model.matrix(fit), anova(fit), simulate(fit),
  hatvalues(fit), rstandard(fit), rstudent(fit), cooks.distance(fit), dfbetas(fit), influence(fit),
  update(fit, evaluate = FALSE), tidy(fit), glance(fit), augment(fit), augment(fit, newdata = new),
  predict(fit, new, se.fit = TRUE), predict(fit, new[0, ]), prediction_error(fit), virtual_loo(fit),
  check_rank(fit), candidates(fit), in_domain(fit, new), input_importance(fit), suspect_rows(fit),
  jacobian_matrix(fit, new), measurement_interval(fit), criteria(fit), derived(fit, top / half),
  inverse_predict(fit, c(0.4, 2), "x"), suggest_points(fit, new), export_equation(fit, "C"),
  export_equation(fit, "python"), export_equation(fit, "latex"), export_equation(fit, "excel"),
  print(variance_components(fit)), nlme::ranef(fit), prediction_error(fit, new = "row"),
  detection_limits(fit, solve_for = "x"), derived(fit, top["1"] / top["2"]), anova(fit, fit),
  print(prediction_error(fit, newdata = new)),
  print(propagate(fit, new[1, "x", drop = FALSE], c(x = 0.1)))
)

# Each fit is asked one of these too.
slow_methods <- alist(
  cross_validate(fit, k_fold(2)), lack_of_fit(fit), optimise_inputs(fit), profile(fit),
  optimise_inputs(fit, "min", constraint = ~ max(x, z) <= 3), suggest_points(fit, goal = "max"),
  virtual_loo(fit, "refit"), risk_bound(fit, cap = 1),
  select_model(list(one = fit, two = fit), "aic"),
  plot(fit), plot(fit, "effects"), plot(fit, "residuals"), plot(fit, "leverage"),
  plot(fit, "calibration"), plot(fit, "order"), plot(fit, "groups"),
  plot(fit, "precision", inputs = "x"), plot(fit, "fit", log = "xy"),
  print(summary(select_inputs(fit)$fit)), optimise_inputs(fit, sd = c(x = 0.2)), propagate(fit),
  plot(fit, "importance")
)

interval_requests <- list(
  list(interval = "confidence"), list(interval = "prediction"),
  list(interval = "confidence", method = "delta", level = 0.5)
)

resampled_requests <- list(
  list(interval = "confidence", method = "bootstrap", n_resamples = 5),
  list(interval = "prediction", method = "cv+", n_resamples = 2, level = 0.8)
)

# The value of `expr`, or NULL where levnet refuses it. Any other error or warning is a fault.
answer_or_refusal <- function(expr) {
  value <- NULL
  withCallingHandlers(
    tryCatch(utils::capture.output(value <- expr), levnet_error = function(error) NULL),
    levnet_warning = function(warning) invokeRestart("muffleWarning"),
    levnet_message = function(message) invokeRestart("muffleMessage"),
    warning = function(warning) stop("It warns: ", conditionMessage(warning))
  )
  value
}

# Each response's or class's prediction and limits, as the columns of one matrix.
as_limits <- function(predicted) {
  if (is.matrix(predicted)) {
    return(predicted)
  }
  if (identical(names(predicted), c("fit", "lwr", "upr"))) {
    return(sapply(predicted, c))
  }
  do.call(rbind, lapply(predicted, as_limits))
}

limits_fault <- function(fit, new, request) {
  predicted <- answer_or_refusal(do.call(predict, c(list(fit, new), request)))
  if (is.null(predicted)) {
    return(NULL)
  }
  limits <- as_limits(predicted)
  # A group with no interval has said why.
  limits <- limits[!inherits(fit, "levnls_list") | !is.na(limits[, "fit"]), , drop = FALSE]
  if (!all(is.finite(limits))) {
    "A limit is not finite."
  } else if (any(limits[, "lwr"] > limits[, "fit"] | limits[, "fit"] > limits[, "upr"])) {
    "A prediction lies outside its limits."
  }
}

other_rows_fault <- function(fit, new, request) {
  limits <- function(rows) answer_or_refusal(do.call(predict, c(list(fit, new[rows, ]), request)))
  first <- function(predicted) {
    if (is.list(predicted)) unlist(lapply(predicted, first)) else predicted[1, ]
  }
  together <- limits(TRUE)
  if (!is.null(together) &&
        !isTRUE(all.equal(first(limits(1)), first(together), tolerance = 1e-7))) {
    "A row's answer depends on the other rows."
  }
}

export_fault <- function(fit, new) {
  code <- answer_or_refusal(export_equation(fit))
  values <- if (!is.null(code)) eval(str2lang(code), new, environment(formula(fit)))
  # test-differential.R runs a system's function.
  if (!is.null(values) && !is.function(values)) {
    predicted <- predict(fit, new[setdiff(names(new), c("batch", "hour"))])
    if (!isTRUE(all.equal(c(values), c(unname(predicted)), check.attributes = FALSE))) {
      "The equation is not predict()."
    }
  }
}

groups_fault <- function(fits, new, call, env) {
  call$by <- NULL
  chosen <- call$subset %||% TRUE
  for (name in names(which(vapply(fits, function(fit) isTRUE(fit$converged), NA)))) {
    call$subset <- bquote(.(chosen) & lot == .(name))
    alone <- answer_or_refusal(eval(call, env))
    rows <- new[new$lot == name, ]
    ask <- function(fit) answer_or_refusal(predict(fit, rows, interval = "prediction"))
    same <- isTRUE(all.equal(coef(fits[[name]]), coef(alone), tolerance = 1e-3)) &&
      (is.null(ask(alone)) || isTRUE(all.equal(ask(fits), ask(alone), tolerance = 1e-3)))
    if (!same) {
      return(paste("Group", name, "is not its separate fit."))
    }
  }
}

# A line for each fault of the combination that the `seed` draws, and whether it was `fitted`.
combination_faults <- function(seed, forced = NULL) {
  set.seed(seed)
  drawn <- draw_combination(forced)
  env <- list2env(list(data = drawn$data, opaque_curve = opaque_curve))
  faults <- character()
  examine <- function(label, expr) {
    fault <- tryCatch(expr, error = conditionMessage)
    faults <<- c(faults, sprintf("Seed %d (%s), %s: %s", seed, toString(drawn$names), label, fault))
  }
  examine("fitting", {
    env$fit <- answer_or_refusal(
      Reduce(function(fit, change) change(fit), drawn$after, eval(drawn$call, env))
    )
    NULL
  })
  if (is.null(env$fit)) {
    return(structure(faults, fitted = FALSE))
  }
  fit <- env$fit
  usable <- which(complete.cases(drawn$data$z) & drawn$data$z > 0.1 & drawn$data$x < 3.7)
  env$new <- new <- drawn$data[usable[c(1, 2, length(usable))], ]
  for (question in c(every_method, sample(slow_methods, 1))) {
    examine(deparse1(question), if (is.null(answer_or_refusal(eval(question, env)))) NULL)
  }
  for (request in interval_requests) {
    examine(
      toString(request), c(limits_fault(fit, new, request), other_rows_fault(fit, new, request))
    )
  }
  request <- sample(resampled_requests, 1)[[1]]
  examine(toString(request), limits_fault(fit, new, request))
  examine("export", export_fault(fit, new))
  examine("by", if (inherits(fit, "levnls_list")) groups_fault(fit, new, drawn$call, env))
  structure(faults, fitted = TRUE)
}
