# What a saved fit is asked. tools/write-fixtures.R stores the answers, and test-formats.R asks
# again, so only the exported interface may appear here. A question that has a stored answer keeps
# its name and its meaning for good: to ask something else, add a question.

# Each is evaluated with `fit`, the `rows` that it was fitted to, and a few `new` ones.
fit_questions <- alist(
  fields = unclass(fit)[intersect(documented_fields, names(fit))],
  class = structure(list(), class = class(fit)),
  coef = coef(fit),
  coef_estimable = coef(fit, complete = FALSE),
  vcov = vcov(fit),
  vcov_frequentist = vcov(fit, complete = FALSE, type = "frequentist"),
  confint = confint(fit, level = 0.9),
  fitted = fitted(fit),
  residuals = residuals(fit),
  residuals_response = residuals(fit, "response"),
  residuals_working = residuals(fit, "working"),
  residuals_pearson = residuals(fit, "pearson"),
  residuals_deviance = residuals(fit, "deviance"),
  weights = weights(fit),
  weights_working = if (inherits(fit, "levnet_glm")) weights(fit, "working"),
  deviance = deviance(fit),
  df.residual = df.residual(fit),
  nobs = nobs(fit),
  sigma = sigma(fit),
  logLik = c(logLik(fit), df = attr(logLik(fit), "df")),
  AIC = c(AIC(fit), BIC(fit)),
  family = family(fit)[c("family", "link")],
  formula = formula(fit),
  terms = labels(terms(fit)),
  getCall = getCall(fit),
  update_call = update(fit, subset = 1:30, evaluate = FALSE),
  model.frame = model.frame(fit),
  model.matrix = utils::head(model.matrix(fit), 3),
  anova = anova(fit),
  summary = unclass(summary(fit))[documented_summary],
  simulate = simulate(fit, nsim = 2, seed = 1),

  predict = predict(fit),
  predict_new = predict(fit, new),
  predict_link = predict(fit, new, type = "link", se.fit = TRUE),
  predict_class = predict(fit, new, type = "class"),
  predict_terms = predict(fit, new, type = "terms"),
  confidence = predict(fit, new, interval = "confidence", se.fit = TRUE),
  confidence_training = predict(fit, interval = "confidence", level = 0.8),
  confidence_delta = predict(fit, new, interval = "confidence", method = "delta"),
  confidence_minima = predict(fit, new, interval = "confidence", method = "minima"),
  confidence_frequentist = predict(fit, new, interval = "confidence", vcov = "frequentist"),
  prediction = predict(fit, new, interval = "prediction"),
  prediction_weighted = predict(fit, new, interval = "prediction", weights = 2),
  prediction_delta = predict(fit, new, interval = "prediction", method = "delta"),
  prediction_minima = predict(fit, new, interval = "prediction", method = "minima"),
  bootstrap_pairs = predict(
    fit, new, interval = "confidence", method = "bootstrap", n_resamples = 10
  ),
  bootstrap_residuals = predict(
    fit, new, interval = "prediction", method = "bootstrap", resample = "residuals",
    n_resamples = 10
  ),

  hatvalues = hatvalues(fit),
  rstandard = rstandard(fit),
  rstandard_predictive = rstandard(fit, type = "predictive"),
  rstudent = rstudent(fit),
  cooks.distance = cooks.distance(fit),
  dfbeta = utils::head(dfbeta(fit), 4),
  dfbetas = utils::head(dfbetas(fit), 4),
  influence = influence(fit, do.coef = FALSE),
  loo_tangent = virtual_loo(fit),
  loo_curvature = virtual_loo(fit, "curvature"),
  loo_refit = virtual_loo(fit, "refit"),
  prediction_error = prediction_error(fit),
  in_domain = in_domain(fit, rbind(new, transform(new, x = x + 3))),
  check_rank = check_rank(fit),
  jacobian_matrix = jacobian_matrix(fit, new),
  measurement_interval = measurement_interval(fit),
  suggest_points = suggest_points(fit, rows[5:20, ], n = 2),
  input_importance = input_importance(fit),
  criteria = criteria(fit = fit),
  risk_bound = risk_bound(fit, cap = 1, newdata = rows[5:20, ])[c("bound", "estimate", "n")],

  candidates = candidates(fit),
  use_candidate = predict(use_candidate(fit, which(candidates(fit)$chosen)[1]), new),
  use_other_candidate = predict(use_candidate(fit, best_other_candidate(fit)), new),
  committee = committee_answers(committee(fit), new),
  committee_of_3 = committee_answers(committee(fit, 3), new),

  export_r = eval(str2lang(export_equation(fit, "R")), new, environment(formula(fit))),
  export_c = code_answers(export_equation(fit, "C")),
  export_python = code_answers(export_equation(fit, "python")),
  export_latex = code_answers(export_equation(fit, "latex", digits = 12)),

  tidy = tidy(fit),
  tidy_limits = tidy(fit, conf.int = TRUE),
  glance = glance(fit),
  augment = augment(fit),
  augment_new = augment(fit, newdata = new, se_fit = TRUE, interval = "confidence")
)

selection_questions <- alist(
  fields = unclass(fit)[c("name", "table")],
  best = coef(fit$best),
  getCall = getCall(fit),
  predict = predict(fit),
  predict_new = predict(fit, new),
  confidence = predict(fit, new, interval = "confidence")
)

group_questions <- alist(
  coef = coef(fit),
  tidy = generics::tidy(fit),
  fitted = fitted(fit),
  prediction = predict(fit, new, interval = "prediction"),
  one_group = vcov(fit[["b"]])
)

response_questions <- alist(
  fitted = fitted(fit),
  sigma = sigma(fit),
  prediction = predict(fit, new, interval = "prediction"),
  in_domain = in_domain(fit, new)
)

system_questions <- c(
  fit_questions[c(
    "coef", "vcov", "fitted", "residuals", "sigma", "logLik", "formula", "hatvalues", "predict_new",
    "prediction", "prediction_delta", "loo_tangent", "export_latex"
  )],
  alist(export_r = code_answers(c(export_equation(fit))))
)

dynamic_questions <- alist(
  fields = unclass(fit)[intersect(c("call", "lags", "horizon", "size", "steps"), names(fit))],
  coef = coef(fit),
  vcov = vcov(fit),
  hatvalues = hatvalues(fit),
  sigma = sigma(fit),
  predict = predict(fit),
  predict_ahead = predict(fit, rows, horizon = 3),
  predict_run = predict(fit, rows, horizon = Inf),
  prediction = predict(fit, rows, horizon = Inf, interval = "prediction"),
  forecast = forecast(fit, newdata = new[c("x", "g")])$fit,
  prediction_error = prediction_error(fit, horizon = 2)$rmse,
  in_domain = in_domain(fit, rows),
  candidates = candidates(fit),
  committee_of_3 = predict(committee(fit, 3)),
  export_c = code_answers(c(export_equation(fit, "C")))
)

# By the package that they need.
adapter_questions <- list(
  sandwich = alist(
    vcovHC = sandwich::vcovHC(fit),
    bread = sandwich::bread(fit),
    estfun = utils::head(sandwich::estfun(fit), 4)
  ),
  emmeans = alist(
    emmeans = emmeans_answers(fit)
  ),
  marginaleffects = alist(
    predictions = marginal_answers(fit, new)
  )
)

documented_fields <- c(
  "coefficients", "residuals", "fitted.values", "weights", "offset", "rank", "df.residual", "call",
  "terms", "model", "na.action", "contrasts", "xlevels", "size", "decay", "edf", "converged",
  "stop_reason", "iterations", "history", "held_out", "members", "degree", "theta"
)

documented_summary <- c(
  "call", "residuals", "coefficients", "sigma", "df", "r.squared", "adj.r.squared", "size", "decay",
  "edf", "converged", "loo", "rank", "influential", "sizes"
)

best_other_candidate <- function(fit) {
  table <- candidates(fit)
  others <- which(!table$chosen & table$status == "ok")
  if (length(others) > 0) others[which.min(table$loo_rmse[others])] else which(table$chosen)[1]
}

committee_answers <- function(fit, new) {
  list(members = fit$members, confidence = predict(fit, new, interval = "confidence"))
}

# Code apart from its numbers, whose last digits depend on the processor.
code_answers <- function(code) {
  number <- "[0-9]+\\.[0-9]+(e[-+]?[0-9]+)?"
  list(
    text = gsub("\\s+", "", gsub(number, "#", code)),
    numbers = as.numeric(unlist(regmatches(code, gregexpr(number, code))))
  )
}

# Averaged over the classes, a probability would be a constant.
emmeans_answers <- function(fit) {
  by <- if (is.matrix(fitted(fit))) all.vars(formula(fit))[1]
  # Versions of emmeans differ in whether they average an exposure or its logarithm.
  reduce <- list(exposure = function(exposure) exp(mean(log(exposure))))
  means <- summary(emmeans::emmeans(fit, "x", by, at = list(x = c(1, 3)), cov.reduce = reduce))
  as.list(means)[match("SE", names(means)) - 1:0]
}

marginal_answers <- function(fit, new) {
  # Version 1.0.0 needs this operator, which R has only from 4.4.
  withr::local_environment(list2env(list(`%||%` = rlang::`%||%`)), name = "backport")
  found <- marginaleffects::predictions(fit, newdata = new)
  list(estimate = found$estimate, std.error = found$std.error)
}

questions_for <- function(fit) {
  switch(class(fit)[1],
    levnet_selection = selection_questions,
    levnls_list = group_questions,
    levnet_responses = response_questions,
    levdyn = dynamic_questions,
    levnls_system = system_questions,
    fit_questions
  )
}

# The value of `question` for a `case`, which holds `fit`, `rows` and `new`. Which warnings it draws
# is left to other tests.
ask <- function(question, case) {
  withr::with_seed(
    1, suppressMessages(suppressWarnings(eval(question, case[c("fit", "rows", "new")]))),
    .rng_kind = "Mersenne-Twister", .rng_normal_kind = "Inversion", .rng_sample_kind = "Rejection"
  )
}

# An answer as bare lists and arrays, with no environment, and without the wording of a verdict.
plain_answer <- function(x) {
  if (is.language(x)) {
    return(gsub("\\s+", "", paste(deparse(x), collapse = "")))
  }
  if (is.factor(x)) {
    return(list(values = as.character(x), levels = levels(x)))
  }
  if (is.list(x)) {
    fields <- lapply(unclass(x), plain_answer)
    fields[["reason"]] <- NULL
    fields$.class <- oldClass(x)
    fields$.rows <- if (is.data.frame(x)) row.names(x)
    return(fields[!vapply(fields, is.null, NA)])
  }
  attributes(x) <- attributes(x)[intersect(c("names", "dim", "dimnames"), names(attributes(x)))]
  x
}

# A line for each way in which `present` departs from `stored`. It may have more fields and classes.
answer_changes <- function(stored, present, path, tolerance) {
  if (!is.list(stored) || !is.list(present)) {
    return(sprintf("%s: %s", path, array_change(stored, present, tolerance)))
  }
  keys <- if (is.null(names(stored))) seq_along(stored) else names(stored)
  present$.class <- intersect(present$.class, stored$.class)
  unlist(lapply(keys, function(key) {
    answer_changes(stored[[key]], present[key][[1]], paste0(path, "$", key), tolerance)
  }))
}

array_change <- function(stored, present, tolerance) {
  same_shape <- length(stored) == length(present) && identical(dim(stored), dim(present)) &&
    identical(names(stored), names(present)) && identical(dimnames(stored), dimnames(present))
  if (!same_shape) {
    return("it is missing, or has another shape or other names")
  }
  same <- if (is.numeric(stored) && is.numeric(present)) {
    # Each number is held to its own size, short of those that are mere rounding beside the rest.
    floor <- 1e-4 + 0.01 * stats::median(c(0, abs(stored[is.finite(stored)])))
    stored == present | (is.na(stored) & is.na(present)) |
      abs(present - stored) / (abs(stored) + floor) <= tolerance
  } else {
    mapply(identical, stored, present)
  }
  first <- utils::head(which(!same %in% TRUE), 1)
  sprintf("element %d was %s, and is %s", first, stored[first], present[first])
}
