# Rows that belong together. The part "simulated" has lots, repeats and series with a known truth;
# "independent" counts false alarms; "real" has grouped and logged sets; "mixed" has levnls() beside
# nlme(); "levels" has house prices with many factors; and "growth" has the time as the groups grow
# in number.
source("bench/common.R")
source("bench/dependence-problems.R")
require_packages(any_version("mgcv", "nlme"))
options(levnet.threads = 1)

# The better peer is chosen for each problem as a whole.
peer_errors <- function(problem, old, new) {
  inputs <- all.vars(problem$formula[[3]])
  smooths <- sprintf("s(%s, k = 6)", inputs)
  if (is.null(problem$groups)) {
    plane <- do.call(nlme::gls, list(problem$formula, old, nlme::corAR1()))
    curve <- mgcv::gamm(reformulate(smooths, "y"), data = old, correlation = nlme::corAR1())$gam
    predictions <- list(predict(plane, new), predict(curve, new))
  } else {
    plane <- do.call(nlme::lme, list(problem$formula, old, ~ 1 | lot))
    formula <- reformulate(c(smooths, "s(lot, bs = 're')"), "y")
    curve <- mgcv::gam(formula, data = old, method = "REML")
    new$lot <- old$lot[1]
    predictions <- list(predict(plane, new, level = 0), predict(curve, new, exclude = "s(lot)"))
  }
  vapply(predictions, function(fitted) mean((new$y - fitted)^2), 0)
}

scores <- function(fit, new) {
  limits <- quietly(predict(fit, new, interval = "prediction"))
  c(
    stated = prediction_error(fit)$risk, true = mean((new$y - limits[, "fit"])^2),
    coverage = covers(limits, new$y), adopted = prediction_error(fit)$new != "row"
  )
}

simulated_trial <- function(problem) {
  old <- problem$draw(1)
  new <- problem$draw(10)[all.vars(problem$formula)]
  declared <- levnet(problem$formula, old, groups = problem$groups, serial = problem$serial)
  peers <- tryCatch(peer_errors(problem, old, new), error = function(error) c(NA, NA))
  c(scores(declared, new), scores(levnet(problem$formula, old), new), peers)
}

if (wanted("simulated")) {
  table <- show_table("Simulated", Map(function(name, problem) {
    means <- colMeans(replicated(20, simulated_trial, problem), na.rm = TRUE)
    summarise <- function(own) {
      ratios <- sqrt(c(stated = own[[1]] / own[[2]], peer = own[[2]] / min(means[9:10])))
      t(c(ratios, cover = own[[3]]))
    }
    data.frame(name, summarise(means[1:4]), found = summarise(means[5:8]), adopted = means[[8]])
  }, names(dependent_problems), dependent_problems))
  print(round(sapply(table[-1], function(column) c(mean = mean(column), range(column))), 3))
}

if (wanted("independent")) {
  show_table("Independent rows", Map(function(name, draw) {
    adopted <- replicated(40, function() prediction_error(levnet(y ~ ., draw()))$new != "row")
    data.frame(name, fits = length(adopted), adopted = sum(adopted))
  }, names(independent_problems), independent_problems))
}

# The stated error, over that of cross-validating the whole procedure.
if (wanted("real")) {
  table <- show_table("Real sets", Map(function(name, call) {
    ratios <- replicated(2, function() {
      fit <- eval(call)
      c(stated = prediction_error(fit)$rmse, held_out = cross_validate(fit)$rmse)
    })
    data.frame(name, t(colMeans(ratios)), ratio = geometric_mean(ratios[, 1] / ratios[, 2]))
  }, names(real_fits), real_fits))
  cat("Geometric mean:", round(geometric_mean(table$ratio), 3), "\n")
}

if (wanted("mixed")) {
  show_table("Beside nlme(), which starts from the estimates", Map(function(name, model) {
    ours <- function() quietly(levnls(model$formula, model$data, random = model$random))
    fit <- ours()
    random <- list(nlme::pdDiag(reformulate("1", model$random[[2]])))
    names(random) <- all.vars(model$random[[3]])
    fixed <- as.formula(paste(paste(names(coef(fit)), collapse = " + "), "~ 1"))
    theirs <- function() {
      do.call(nlme::nlme, list(model$formula, model$data, fixed, random, start = coef(fit)))
    }
    peer <- suppressWarnings(theirs())
    fastest <- function(run) min(replicate(5, timed(suppressWarnings(run()))$seconds))
    data.frame(
      name, gap_in_se = max(abs(coef(fit) - nlme::fixef(peer)) / sqrt(diag(vcov(peer)))),
      ms = 1000 * fastest(ours), nlme_ms = 1000 * fastest(theirs)
    )
  }, names(mixed_models), mixed_models))
  studies <- replicated(200, function() {
    fit <- levnls(y ~ top * exp(-rate * time) + base, draw_study(), groups = ~subject)
    limits <- confint(fit)[names(study_truth), ]
    new <- data.frame(time = c(0.5, 2, 6))
    band <- predict(fit, new, interval = "confidence")
    c(
      converged = fit$converged, limits[, 1] < study_truth & study_truth < limits[, 2],
      band = covers(band, with(c(new, study_truth), top * exp(-rate * time) + base))
    )
  })
  show_table("Shares of simulated studies", data.frame(t(colMeans(studies))))
}

if (wanted("levels")) {
  require_packages(any_version("glmnet", "modeldata"))
  houses <- transform(as.data.frame(modeldata::ames), Sale_Price = log10(Sale_Price))
  set.seed(1)
  held <- sample(nrow(houses), nrow(houses) / 5)
  seen <- Reduce(`&`, lapply(Filter(is.factor, houses), function(x) x[held] %in% x[-held]))
  test <- held[seen]
  x <- model.matrix(Sale_Price ~ ., houses)[, -1]
  lasso <- glmnet::cv.glmnet(x[-held, ], houses$Sale_Price[-held])
  fit <- quietly(levnet(Sale_Price ~ ., houses[-held, ]))
  predictions <- list(
    glmnet = predict(lasso, x[test, ], s = "lambda.min"), levnet = predict(fit, houses[test, ]),
    committee = predict(committee(fit), houses[test, ])
  )
  print(sapply(predictions, function(own) rmse(own - houses$Sale_Price[test])), digits = 3)
}

if (wanted("growth")) {
  seconds <- sapply(c(`50` = 50, `500` = 500, `5000` = 5000), function(n) {
    set.seed(1)
    lots <- draw_lots(n, 4, function(d) sin(2 * d$x) + d$a, 1, 0.3)
    study <- draw_study(n)
    c(
      network = timed(quietly(levnet(y ~ x + a, lots, groups = ~lot)))$seconds,
      formula = timed(levnls(y ~ top * exp(-rate * time) + base, study, groups = ~subject))$seconds
    )
  })
  print(signif(seconds, 2))
}
