# A test for each heuristic of the search, which fails without it: tools/break-policy.R checks that.
# A search amplifies rounding, so the rules that choose among minima get pools made by hand.

problem_of <- function(n, ...) new_problem(levnet(y ~ ., teacher_data(n), size = 0, ...))
few_rows <- problem_of(100)
many_rows <- problem_of(5000)
scouting <- replace(few_rows, "scouting", TRUE)

# Finished minima, each of which predicts the constant `level`. Its Ep is `error`, and its evidence
# is that of a model with an error of `by_evidence`.
hand_pool <- function(error, by_evidence = error, level = seq_along(error), size = 1, edf = 4,
                      strategy = "evidence", problem = few_rows) {
  pool <- as.list(data.frame(
    loo_rmse = error, log_evidence = -count_rows(problem) * log(by_evidence), size, edf, strategy,
    level, form = "plain", status = "ok", polished = TRUE, iterations = 10L
  ))
  pool$theta <- Map(pool$size, pool$level, f = function(size, level) {
    c(level / problem$scaling$y_scale, numeric(if (size == 0) 2 else 4 * size))
  })
  pool$decays <- lapply(pool$theta, function(theta) c(0, rep(1, length(theta) - 1)))
  pool
}

best_of <- function(...) best_row(hand_pool(...), few_rows)
choice_of <- function(...) choose_and_polish(hand_pool(...), few_rows)$members
rivals_of <- function(..., problem = few_rows) {
  rival_rows(hand_pool(..., problem = problem), problem)
}
members_of <- function(..., n = NULL, problem = few_rows) {
  committee_rows(hand_pool(..., problem = problem), problem, n)
}

# Decays ------------------------------------------------------------------------------------------

test_that("the default sees past irrelevant inputs, which one shared decay cannot", {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(15 * 600), 600))
  truth <- tanh(3 * data$V1)
  data$y <- truth + rnorm(600, 0, 0.2)
  gap <- function(...) {
    fit <- levnet(y ~ ., data[1:100, ], size = 1, ...)
    mean((predict(fit, data) - truth)^2)
  }
  expect_lt(gap(), gap(decay = "evidence") / 2)
})

test_that("two starts in three take the decay strategy that leads, and one takes the other", {
  both <- c("evidence", "relevance")
  next_starts <- function(error) {
    network <- with_size(few_rows$predictor, 2)
    c(table(decay_strategies(few_rows, network, hand_pool(error, strategy = both))))
  }
  expect_equal(next_starts(c(1, 2)), c(evidence = 2, relevance = 1))
  expect_equal(next_starts(c(2, 1)), c(evidence = 1, relevance = 2))
})

test_that("a linear model of separable classes is fitted again under a decay", {
  fit <- expect_no_warning(levnet(y ~ x, data.frame(x = 1:40, y = 1:40 > 20), size = 0))
  expect_gt(fit$decay, 0)
})

test_that("a tuned decay keeps the weights of separable classes moderate", {
  fit <- levnet(y ~ x, data.frame(x = 1:400, y = 1:400 > 200), size = 0, decay = "evidence")
  expect_lt(max(abs(predict(fit, type = "link"))), 100)
})

# Scores ------------------------------------------------------------------------------------------

test_that("a minimum that Ep and the evidence both like beats the favourite of either", {
  expect_identical(best_of(c(0.8, 1.4, 1), by_evidence = c(1.4, 0.8, 1)), 3L)
})

test_that("a committee trusts Ep more than a single network does", {
  expect_identical(best_of(c(0.9, 1), by_evidence = c(1.15, 1)), 2L)
  expect_identical(members_of(c(0.9, 1), by_evidence = c(1.15, 1), n = 1), 1L)
})

test_that("a decay per input must gain more in a large network than in a small one", {
  both <- c("evidence", "relevance")
  expect_identical(best_of(c(1, 0.93), strategy = both, edf = 5), 2L)
  expect_identical(best_of(c(1, 0.93), strategy = both, edf = 40), 1L)
})

test_that("under smoothness, many more parameters must gain more than a trifle", {
  smooth <- problem_of(100, smoothness = 1)
  expect_identical(best_row(hand_pool(c(1, 0.97), edf = c(5, 20)), smooth), 1L)
  expect_identical(best_row(hand_pool(c(1, 0.7), edf = c(5, 20)), smooth), 2L)
})

test_that("select = \"loo\" takes the most even leverages among nearly the smallest Ep", {
  pool <- c(hand_pool(c(1, 1.01, 1.1)), list(mu = c(0.8, 0.9, 0.99)))
  expect_identical(best_row(pool, problem_of(100, select = "loo")), 2L)
})

# Rivals and members ------------------------------------------------------------------------------

test_that("a slightly worse minimum is a rival on few rows, and not on many", {
  expect_identical(rivals_of(c(1, 1.05, 2)), 1:2)
  expect_identical(rivals_of(c(1, 1.05, 2), problem = many_rows), 1L)
})

test_that("only the best ten are rivals", {
  expect_identical(rivals_of(1 + 20:1 / 1e4), 20:11)
})

test_that("only the best 32 are members", {
  expect_identical(members_of(1 + 40:1 / 1e4), 40:9)
})

test_that("a committee of large networks takes in weaker members than one of small networks", {
  expect_identical(members_of(c(1, 1.5), edf = 30), 1:2)
  expect_identical(members_of(c(1, 1.5), edf = 4), 1L)
})

test_that("starts that end at one minimum count once", {
  expect_identical(members_of(c(1, 1.001, 1.002), level = c(0, 0.001, 0.2)), c(1L, 3L))
})

# The choice --------------------------------------------------------------------------------------

test_that("the rival in the middle is chosen where they disagree, and the best where they agree", {
  expect_identical(choice_of(c(1, 1.01, 1.02), level = c(-0.3, 0.3, 0)), 3L)
  expect_identical(choice_of(c(1, 1.01, 1.02), level = c(-0.01, 0.01, 0)), 1L)
})

test_that("of rivals that agree at the rows, the one nearest the committee beside them is chosen", {
  data <- transform(data.frame(x = rep(-1:1, 30)), y = x + sin(1:90) / 10)
  problem <- new_problem(levnet(y ~ x, data, size = 0))
  pool <- hand_pool(c(0.1, 0.1001, 0.1002), problem = problem)
  end <- max(problem$training$x[, 2])
  pool$theta <- lapply(c(50, 0.1, 1.5), function(slope) c(0, 1 / tanh(slope * end), 0, slope))
  expect_identical(typical_row(pool, problem), 3L)
})

test_that("with many rows, rivals are compared close to them", {
  gap_with <- function(n) {
    data <- transform(data.frame(x = rep_len(-1:1, n)), y = x + sin(1:n) / 10)
    problem <- new_problem(levnet(y ~ x, data, size = 0))
    pool <- hand_pool(c(0.1, 0.1), problem = problem)
    end <- max(problem$training$x[, 2])
    pool$theta <- lapply(c(0.1, 1.5), function(slope) c(0, 1 / tanh(slope * end), 0, slope))
    committee_gaps(pool, 1:2, problem)[2]
  }
  expect_lt(gap_with(1200), gap_with(90) / 10)
})

test_that("a minimum that three starts reach is kept, if it leads by both scores", {
  error <- c(1, 1, 1, rep(1.001, 7))
  level <- c(-0.3, -0.3, -0.3, seq(0.2, 0.5, length.out = 7))
  expect_identical(choice_of(error, level = level), 1L)
  expect_gt(choice_of(error[-1], level = level[-1]), 2L)
  # The last has the better Ep, which counts for more in the committee's score.
  by_evidence <- replace(error, 10, 1.03)
  expect_gt(choice_of(replace(error, 10, 0.98), by_evidence, level), 3L)
})

test_that("a linear model that scores best is kept, however untypical", {
  expect_identical(choice_of(c(1, 1.01, 1.02), level = c(-0.3, 0.3, 0), size = c(0, 1, 1)), 1L)
})

# The factor on the decay of one of two rivals, each `gap` times Ep away from their average.
raised_by <- function(gap, problem = few_rows) {
  pool <- hand_pool(c(1, 1), level = c(-gap, gap))
  pool$polished[] <- FALSE
  raise_decay(pool, pool, 1, problem)$decays[[1]][2]
}

test_that("rivals that disagree raise the decay", {
  expect_equal(raised_by(0.2), 3)
  expect_equal(raised_by(0.2, scouting), 2.2)
  table <- candidates(seeded(levnet(medv ~ ., MASS::Boston[seq(1, 506, 3), ], size = 4)))
  expect_identical(table$strategy[table$chosen], "raised")
})

test_that("with many rows, a scout is polished to a stationary point under its own decay", {
  keeps_decay <- function(problem) {
    network <- with_size(problem$predictor, 4)
    pool <- seeded(search_size(NULL, problem, network, 1, NULL, progress_bar(FALSE)))
    polished <- polish_row(pool, 1, problem)
    expect_true(has_converged(polished$stop))
    identical(polished$decays, pool$decays)
  }
  expect_true(keeps_decay(replace(many_rows, "scouting", TRUE)))
  expect_false(keeps_decay(many_rows))
  expect_false(keeps_decay(scouting))
})

test_that("rivals that nearly agree leave the decay alone", {
  expect_equal(raised_by(0.05), 1)
})

# Sizes -------------------------------------------------------------------------------------------

goes_on_after <- function(...) {
  still_paying(hand_pool(c(...), size = seq_along(c(...)) - 1), few_rows)
}

test_that("the search outlasts two sizes that gain nothing, and not three", {
  expect_true(goes_on_after(1, 0.9, 0.8, 0.7, 0.7, 0.7))
  expect_false(goes_on_after(1, 0.9, 0.8, 0.8, 0.8, 0.8))
})

test_that("gains within the luck of the starts do not keep the search going", {
  expect_false(goes_on_after(1, 0.9, 0.8, 0.7995, 0.799, 0.7985))
})

test_that("four units are tried even if no smaller network beats the linear model", {
  expect_true(goes_on_after(1, 1.1, 1.1, 1.1))
})

test_that("networks that are still gaining on the linear model of many classes go on", {
  pool <- hand_pool(c(1, 2, 1.7, 1.4, 1.2), size = 0:4)
  classes <- few_rows
  classes$predictor$n_outputs <- 19L
  expect_true(still_paying(pool, classes))
  expect_false(still_paying(pool, few_rows))
})

test_that("a linear truth of many classes gets no hidden units, since its plane has a decay too", {
  set.seed(1)
  x <- matrix(rnorm(1500), 300)
  odds <- exp(x %*% matrix(rnorm(60, sd = 0.6), 5))
  data <- data.frame(x, y = factor(apply(odds, 1, function(row) sample.int(12, 1, prob = row))))
  fit <- levnet(y ~ ., data)
  expect_identical(fit$size, 0L)
  planes <- subset(candidates(fit), size == 0 & degree == 1)
  expect_identical(planes$strategy, c("none", "evidence"))
  expect_gt(diff(planes$log_evidence), 20)
})

test_that("an exact fit ends the search", {
  data <- transform(teacher_data(30), y = 1 + x1 - x2)
  expect_identical(candidates(seeded(levnet(y ~ ., data)))$size, 0L)
})

test_that("automatic sizes stop at 400 parameters, but one and two units are always tried", {
  sizes_for <- function(n_inputs) {
    automatic_sizes(replace(many_rows, "predictor", list(network_predictor(n_inputs, 0L, FALSE))))
  }
  expect_equal(sizes_for(90), 0:4)
  expect_equal(sizes_for(500), 0:2)
})

test_that("a row that has a level to itself gets no network rejected", {
  set.seed(1)
  data <- data.frame(x = seq(-2, 2, length.out = 41), g = ifelse(1:41 == 21, "lone", "common"))
  data$y <- tanh(data$x) + rnorm(41, 0, 0.02)
  fit <- expect_no_warning(levnet(y ~ x + g, data, size = 0:1, decay = 0))
  expect_identical(fit$size, 1L)
  expect_same(hatvalues(fit)[21], 1)
})

# Scouting ----------------------------------------------------------------------------------------

test_that("only the default search scouts, and not on a design", {
  starts_of_one <- function(n, ...) {
    sum(with(candidates(seeded(levnet(y ~ ., teacher_data(n), ...))), size == 1 & degree == 1))
  }
  expect_identical(starts_of_one(60), 8L)
  expect_identical(starts_of_one(60, size = 1:2), 12L)
  expect_identical(starts_of_one(60, decay = "evidence"), 12L)
  expect_identical(starts_of_one(30), 12L)
})

test_that("scouts take longer steps, and outlast one size that gains nothing, but not two", {
  expect_equal(automatic_sizes(scouting)[1:7], c(0:4, 6, 8))
  goes_on <- function(...) still_paying(hand_pool(c(...), size = 0:4), scouting)
  expect_true(goes_on(1, 0.9, 0.8, 0.7, 0.7))
  expect_false(goes_on(1, 0.9, 0.8, 0.8, 0.8))
})

test_that("scouts stop sooner than whole starts, and lose little by it", {
  end_of <- function(problem) {
    network <- with_size(problem$predictor, 4:3)
    seeded(search_size(NULL, problem, network, 30, NULL, progress_bar(FALSE)))
  }
  rough <- end_of(scouting)
  whole <- end_of(few_rows)
  expect_lt(mean(rough$iterations), 0.85 * mean(whole$iterations))
  expect_equal(median(rough$loo_rmse), median(whole$loo_rmse), tolerance = 0.02)
})

test_that("a dear network has two scouts, which take the strategies that have done best", {
  dear <- replace(many_rows, "scouting", TRUE)
  large <- with_size(dear$predictor, c(20L, 9L))
  expect_identical(default_starts(dear, with_size(dear$predictor, 4:3)), 6L)
  expect_identical(default_starts(dear, large), 2L)
  pool <- hand_pool(c(1, 0.9, 0.8), strategy = c("evidence", "unit", "weight"), problem = dear)
  pool$second <- rep(3L, 3)
  expect_identical(decay_strategies(dear, large, pool)[1:2], c("weight", "unit"))
})

test_that("further starts grow with the gap between the best minima, up to a limit", {
  added_at <- function(gap, problem = scouting) {
    pool <- seeded(search_size(
      NULL, problem, with_size(problem$predictor, 1L), 8, NULL, progress_bar(FALSE)
    ))
    made <- hand_pool(rep(1, 8), level = c(-1, 1) * sqrt(gap), problem = problem)
    pool[names(made)[names(made) != "level"]] <- made[names(made) != "level"]
    length(seeded(reinforce(pool, problem, progress_bar(FALSE)))$size) - 8L
  }
  expect_identical(vapply(c(0.02, 0.07, 1), added_at, 0L), c(0L, 16L, 40L))
  expect_identical(added_at(1, replace(many_rows, "scouting", TRUE)), 0L)
})

test_that("rows that leave room to spare need fewer refits, and ample rows none", {
  plan_for <- function(edf) plan_refits(hand_pool(1, edf = edf, problem = many_rows), 1, many_rows)
  expect_equal(unlist(plan_for(500)), c(n_folds = 5, n_starts = 4))
  expect_equal(unlist(plan_for(200)), c(n_folds = 3, n_starts = 2))
  expect_equal(plan_for(50)$n_folds, 0)
})

# Designs -----------------------------------------------------------------------------------------

design <- problem_of(15)

test_that("a decay lets a network have more parameters than there are rows", {
  expect_gt(max(automatic_sizes(design)), 4)
  expect_equal(max(automatic_sizes(problem_of(15, decay = 0))), 3)
})

test_that("on few runs the evidence outweighs Ep", {
  pool <- c(hand_pool(c(0.5, 1), by_evidence = c(1.2, 1), problem = design), list(rss = c(1, 1)))
  expect_identical(best_row(pool, design), 2L)
})

test_that("a plane with very little noise must beat a network by more than BIC asks", {
  pool <- hand_pool(c(1, 1.05), size = 0:1, edf = 3, problem = design)
  best_at <- function(share) {
    best_row(c(pool, list(rss = rep(14 * share * design$scaling$y_scale^2, 2))), design)
  }
  expect_identical(c(best_at(0.7), best_at(1e-3)), 1:2)
})

test_that("a network that meets every run is rejected", {
  batch <- list(
    loss = c(1, 1), theta = list(numeric(17), numeric(17)), edf = c(13, 8), rank = c(17, 17),
    stop = "gradient"
  )
  problem <- replace(design, "sizes", list(NULL))
  network <- with_size(problem$predictor, 4L)
  expect_identical(batch_status(batch, FALSE, network, problem), c("saturated", "ok"))
})

test_that("a surface that the runs determine well is freed of its decay", {
  runs <- seeded(composite_runs(quote(x1 - 2 * x1^2 - x2^2 + x1 * x2 + x2), 0.05))
  expect_same(coef(seeded(levnet(y ~ ., runs))), coef(surface_lm(runs)))
})

test_that("runs on one circle leave room for a peak between it and the centre", {
  peak <- quote(exp(-((x1 - 0.3)^2 + (x2 + 0.2)^2) / 1.2))
  fit <- seeded(levnet(y ~ ., seeded(composite_runs(peak, 0.02))))
  halfway <- data.frame(x1 = c(0.7, 0, -0.7, 0), x2 = c(0, 0.7, 0, -0.7))
  n_covered <- function(...) {
    limits <- predict(fit, halfway, interval = "confidence", level = 0.99, ...)
    sum(abs(eval(peak, halfway) - limits[, "fit"]) < limits[, "upr"] - limits[, "fit"])
  }
  expect_gte(n_covered(), 3)
  expect_lte(n_covered(method = "delta"), 1)
})

test_that("minima that agree at the runs and differ between them are distinct", {
  runs <- transform(data.frame(x = rep(-1:1, 4)), y = x + sin(1:12) / 10)
  problem <- new_problem(levnet(y ~ x, runs, size = 0))
  pool <- c(hand_pool(c(0.1, 0.1), problem = problem), list(rss = c(1, 1)))
  end <- max(problem$training$x[, 2])
  pool$theta <- lapply(c(0.1, 50), function(slope) c(0, 1 / tanh(slope * end), 0, slope))
  expect_length(committee_rows(pool, problem, NULL), 2)
})

test_that("a minimum that polishing took out of the rivals is not kept", {
  pool <- c(hand_pool(c(1, 1.01, 3), problem = design), list(rss = c(1, 1, 1)))
  expect_identical(c(is_still_fit(pool, 2, design), is_still_fit(pool, 3, design)), c(TRUE, FALSE))
})

# Starts ------------------------------------------------------------------------------------------

test_that("there are more starts where they are cheap, and more still without a decay", {
  starts_for <- function(problem, size) default_starts(problem, with_size(problem$predictor, size))
  expect_identical(starts_for(many_rows, 20), 6L)
  expect_identical(starts_for(few_rows, 2), 12L)
  expect_identical(starts_for(problem_of(100, decay = 0), 2), 30L)
})

test_that("a start without a decay sets out from units that already explain the response", {
  problem <- problem_of(100, decay = 0)
  network <- with_size(problem$predictor, 2)
  unexplained <- apply(seeded(draw_starts(problem, network, 300)), 2, function(theta) {
    units <- tanh(problem$training$x %*% unpack_network(network, theta)$inward)
    mean(lm.fit(cbind(1, units), problem$training$y)$residuals^2)
  })
  # Units taken as they come leave a third of the variance.
  expect_lt(mean(unexplained), 0.22)
})

test_that("most starts without a decay reach the lowest minimum", {
  # Three in four do, and one in three if they do not begin under a decay that fades.
  rss <- candidates(seeded(levnet(y ~ x, wave_data(), size = 2, decay = 0, n_starts = 200)))$rss
  expect_gt(mean(rss < 1.1 * min(rss)), 0.55)
})

test_that("the noise of precise rows is found, though a first fit misses them by far more", {
  set.seed(1)
  data <- data.frame(x = runif(200), g = c("precise", "rough"))
  data$y <- data$x + rnorm(200, 0, c(0.01, 10))
  fit <- levnet(y ~ x, data, size = 0, noise = ~g)
  expect_same(sigma(fit) / sqrt(weights(fit)[1:2]) / c(0.01, 10), c(1, 1), 0.3)
})

# Many rows ---------------------------------------------------------------------------------------

test_that("from 20,000 rows, only a few starts see them all", {
  expect_lte(nrow(candidates(seeded(levnet(y ~ ., teacher_data(20000), size = 2)))), 2)
})

test_that("with many rows, two layers must gain clearly on one to be chosen alone", {
  problem <- replace(many_rows, "scouting", TRUE)
  best_at <- function(error) {
    best_row(c(hand_pool(c(1, error), problem = problem), list(second = c(0L, 3L))), problem)
  }
  expect_identical(c(best_at(0.995), best_at(0.98)), 1:2)
})

test_that("the best single layer is a finalist, however far two layers lead", {
  pool <- hand_pool(c(2, 1.9, 1.5, 1.2, 1), size = c(2, 3, 4, 8, 12))
  pool$second <- c(0, 0, 3:5)
  expect_setequal(finalist_rows(pool, few_rows), c(2, 4, 5))
})

test_that("the finalists are the two best networks, and the best of the sizes around them", {
  pool <- hand_pool(
    c(3, 2, 1.5, 1.6, 1, 1.01, 1.02, 1.2, 1.1, 1.2, 1.3), size = c(0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6)
  )
  expect_setequal(finalist_rows(pool, few_rows), c(3, 5, 6, 9, 10))
})

# Formulas ----------------------------------------------------------------------------------------

test_that("a slow start of a formula may overtake the leader", {
  # From the left, a descent is soon caught by the sine. From the right it creeps down the slope.
  data <- data.frame(u = c(1, 0, 1), v = c(0, 1, 1))
  data$y <- exp(3) * data$u + sin(3) * data$v
  problem <- new_problem(levnls(y ~ exp(a) * u + sin(a) * v, data, start = list(a = 2)))
  plan <- formula_plan(problem, list(from = 0, to = 0), 1)
  search <- search_formula(problem, replace(plan, "starts", list(rbind(c(-20, 250)))), 2)
  expect_identical(search$members, 2L)
  expect_same(search$pool$theta[[2]], 3)
})

test_that("a range over many decades gets starts in each, and a narrow one is even", {
  expect_gt(min(table(cut(log10(seeded(draw_between(600, 1e-3, 1e3))), -3:3))), 50)
  expect_equal(mean(seeded(draw_between(600, 1, 50))), 25.5, tolerance = 0.1)
})

test_that("with no start, a narrow peak far from 1 is found", {
  data <- data.frame(x = 5e5 + 0:60)
  data$y <- 3e7 * exp(-((data$x - 500020) / 4)^2) + 1e4 * sin(1:61)
  fit <- seeded(levnls(y ~ a * exp(-((x - m) / s)^2), data))
  expect_same(abs(coef(fit)[c("a", "m", "s")] - c(0, 5e5, 0)) / c(3e7, 20, 4), rep(1, 3), 0.01)
})

test_that("a start on the wrong wave is rescued", {
  data <- data.frame(t = seq(0, 10, 0.1))
  data$y <- 2 * sin(2.3 * data$t) + cos(1:101 * 2.5) / 10
  fit <- suppressMessages(levnls(y ~ a * sin(w * t), data, c(a = 1, w = 0.5)))
  expect_same(coef(fit), c(2, 2.3), 0.01)
})
