# Classes with a known truth. The part "scores" has the held-out AUC, and intervals as the classes
# come apart. The part "many" has the time of a default fit beside nnet::multinom().
source("bench/common.R")

# Each problem gives the log odds of the classes against the first.
problem <- function(n, n_inputs, log_odds, ...) {
  list(n = n, n_inputs = n_inputs, log_odds = log_odds, arguments = list(...))
}
plane <- function(slope) function(x) slope * (x[, 1] + x[, ncol(x)]) / sqrt(2 + 2 * (ncol(x) == 1))
bend <- function(slope) function(x) slope * (x[, 2] - sin(2 * x[, 1]))
three <- function(slope) function(x) slope * cbind(x[, 1], x[, 2])

draw <- function(problem, n) {
  x <- matrix(rnorm(n * problem$n_inputs), n)
  odds <- cbind(0, problem$log_odds(x))
  odds <- exp(odds - apply(odds, 1, max))
  truth <- odds / rowSums(odds)
  classes <- 1 + colSums(apply(truth, 1, cumsum) < rep(runif(n), each = ncol(truth)))
  list(data = data.frame(x, y = factor(classes)), truth = truth)
}

fit_problem <- function(problem, data) {
  quietly(do.call(levnet, c(list(y ~ ., data), problem$arguments)))
}

over_problems <- function(problems, measure, slow = FALSE) {
  Map(names(problems), problems, f = function(name, problem) {
    n <- if (slow || is.null(problem$arguments$size)) replicates(40) else replicates(200)
    runs <- do.call(rbind, lapply(seq_len(n), function(seed) {
      set.seed(seed)
      measure(problem, draw(problem, problem$n)$data)
    }))
    data.frame(problem = name, t(colMeans(runs)), se = sd(runs[, 1]) / sqrt(n))
  })
}

measure_auc <- function(problem, data) {
  fit <- fit_problem(problem, data)
  counts <- function(y) outer(y, levels(y), `==`) + 0
  test <- draw(problem, 2000)$data
  predicted <- as.matrix(predict(fit, test))
  truth <- levnet:::mean_auc(counts(test$y), predicted)
  inputs <- levnet:::model_inputs(fit)
  held <- levnet:::held_out_predictions(fit, levnet:::error_groups(fit, inputs))
  pooled <- levnet:::held_out_classes(fit, inputs, held)$probabilities
  error <- prediction_error(fit)
  c(
    bias = error$auc - truth, pooled_bias = levnet:::mean_auc(counts(data$y), pooled) - truth,
    true_auc = truth, brier = error$brier,
    true_brier = levnet:::brier_score(counts(test$y), predicted)
  )
}

measure_intervals <- function(problem, data) {
  fit <- fit_problem(problem, data)
  test <- draw(problem, 50)
  truth <- if (ncol(test$truth) == 2) test$truth[, 2] else test$truth
  judge <- function(method) {
    limits <- quietly(predict(fit, test$data, interval = "confidence", method = method))
    limits <- if (is.list(limits)) limits else as.data.frame(limits)
    # A miss by under a millionth is none on the scale of probabilities.
    c(
      covers = 100 * mean(truth >= limits$lwr - 1e-6 & truth <= limits$upr + 1e-6),
      width = mean(limits$upr - limits$lwr),
      absurd = 100 * mean(abs(truth - 0.5) > 0.499 & limits$upr - limits$lwr > 0.9)
    )
  }
  c(judge(NULL), wald = judge("minima"))
}

auc_problems <- list(
  `noise, 1 input` = problem(60, 1, plane(0), size = 0),
  `noise, 5 inputs` = problem(60, 5, plane(0), size = 0),
  `slope 1, 5 inputs` = problem(60, 5, plane(1), size = 0),
  `slope 3, 5 inputs` = problem(60, 5, plane(3), size = 0),
  `three classes, noise` = problem(60, 2, three(0), size = 0),
  `three classes, slope 1` = problem(60, 2, three(1), size = 0),
  `default, noise` = problem(100, 2, plane(0)),
  `default, bend 2` = problem(100, 2, bend(2))
)
interval_problems <- list(
  `slope 1` = problem(100, 2, plane(1), size = 0),
  `slope 4` = problem(100, 2, plane(4), size = 0),
  `slope 10` = problem(100, 2, plane(10), size = 0),
  `slope 30` = problem(100, 2, plane(30), size = 0),
  `slope 10, 5 inputs` = problem(100, 5, plane(10), size = 0),
  `slope 100, 1000 rows` = problem(1000, 2, plane(100), size = 0),
  `three classes, slope 2` = problem(100, 2, three(2), size = 0),
  `three classes, slope 10` = problem(100, 2, three(10), size = 0),
  `default, bend 2` = problem(100, 2, bend(2)),
  `default, bend 10` = problem(100, 2, bend(10)),
  `default, slope 10` = problem(100, 2, plane(10)),
  `default, slope 30` = problem(100, 2, plane(30)),
  `default, three classes, slope 10` = problem(100, 2, three(10))
)

# cross_validate() on glm(), against the AUC of the whole fit on new rows.
measure_folds <- function(problem, data) {
  fit <- glm(y ~ ., binomial, data)
  test <- draw(problem, 2000)$data
  truth <- levnet:::mean_auc(outer(test$y, levels(test$y), `==`) + 0, cbind(predict(fit, test)))
  bias <- function(scheme) quietly(cross_validate(fit, scheme, data))$auc - truth
  c(ten_folds = bias(k_fold(10)), leave_one_out = bias(leave_one_out()))
}

if (wanted("scores")) {
  show_table("The stated AUC less that on new rows", over_problems(auc_problems, measure_auc))
  show_table("The same by cross-validation", over_problems(auc_problems[2:3], measure_folds, TRUE))
  show_table("95% confidence intervals", over_problems(interval_problems, measure_intervals))
}

# Each class has random log odds in six inputs. If `bent`, they also depend on two products.
draw_classes <- function(n_rows, n_classes, bent) {
  set.seed(n_classes)
  slopes <- matrix(rnorm(8 * n_classes), 8) * c(rep(1, 6), bent, bent)
  x <- matrix(rnorm(6 * n_rows), n_rows)
  odds <- exp(cbind(x, x[, 1] * x[, 2], x[, 3]^2 - 1) %*% slopes)
  data.frame(x, y = factor(apply(odds, 1, function(row) sample.int(n_classes, 1, prob = row))))
}

# In CPU seconds, which other work on the machine disturbs less.
measure <- function(fit_to, type, training, test) {
  set.seed(1)
  seconds <- system.time(fit <- fit_to(training))[["user.self"]]
  probabilities <- predict(fit, test, type = type)
  chosen <- cbind(seq_len(nrow(test)), match(test$y, colnames(probabilities)))
  list(fit = fit, seconds = seconds, log_loss = -mean(log(probabilities[chosen]), na.rm = TRUE))
}

ours <- function(data) quietly(levnet(y ~ ., data, control = levnet_control(threads = 1)))
theirs <- function(data) nnet::multinom(y ~ ., data, trace = FALSE, maxit = 1000)

if (wanted("many")) {
  require_packages(any_version("nnet"))
  counts <- if (quick) 5L else c(5L, 20L, 50L)
  invisible(ours(draw_classes(60, 3, FALSE)))
  cases <- expand.grid(classes = counts, bent = c(FALSE, TRUE))
  rows <- lapply(split(cases, seq_len(nrow(cases))), function(case) {
    data <- draw_classes(3000, case$classes, case$bent)
    training <- droplevels(data[1:1000, ])
    levnet <- measure(ours, "response", training, data[-(1:1000), ])
    multinom <- measure(theirs, "probs", training, data[-(1:1000), ])
    data.frame(
      case,
      size = levnet$fit$size, levnet = levnet[-1], multinom = multinom[-1],
      ratio = levnet$seconds / multinom$seconds
    )
  })
  table <- show_table("1,000 rows and 6 inputs: seconds, and the log loss on new rows", rows)
  for (truth in split(table, table$bent)) {
    cat(sprintf(
      "%s truth: %d classes take %.1f times as long as %d\n",
      if (truth$bent[1]) "Bent" else "Linear", max(counts),
      truth$levnet.seconds[which.max(counts)] / truth$levnet.seconds[which.min(counts)], min(counts)
    ))
  }
}
