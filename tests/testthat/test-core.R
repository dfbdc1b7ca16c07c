# The binding itself, with no R layer in between.

core_rows <- 150
core_data <- withr::with_seed(1, {
  x <- cbind(1, runif(core_rows, -1, 1), rnorm(core_rows))
  list(
    x = x, weights = as.double(sample(3:8, core_rows, TRUE)), offset = rnorm(core_rows, sd = 0.2),
    link = drop(x %*% c(0.3, 1, -0.5)), uniform = runif(core_rows)
  )
})
core_options <- list(max_iterations = 200L, tolerance = 0, negligible_loss = 0, equilibrate = TRUE)

# What the calls for formulas need beside an objective.
core_descent <- descent_options(200L)
with_squares <- function(objective, n_parameters = 3) {
  objective$box <- list(lower = rep(-Inf, n_parameters), upper = rep(Inf, n_parameters))
  c(objective, list(squares = list(y = core_data$link, weights = core_data$weights)))
}

core_loss <- function(kind) {
  link <- core_data$link + core_data$offset
  weights <- core_data$weights
  share <- qbinom(core_data$uniform, weights, plogis(link)) / weights
  y <- switch(kind,
    gaussian = core_data$link + qnorm(core_data$uniform),
    poisson = as.double(qpois(core_data$uniform, exp(link))),
    binomial = cbind(1 - share, share),
    multinomial = cbind(1 - share, share / 2, share / 2)
  )
  list(kind = kind, y = y, weights = weights, offset = if (kind != "gaussian") core_data$offset)
}

core_network <- function(size = 1, n_outputs = 1) {
  list(
    kind = "network", x = core_data$x, n_inputs = 3, n_direct = 3, size = size,
    n_outputs = n_outputs
  )
}

core_line <- list(
  kind = "function",
  values = function(theta) drop(core_data$x %*% theta),
  jacobian = function(theta) core_data$x
)

core_penalty <- function(n, decay = 0.1) {
  list(decay = rep(decay, n), group = integer(n), lowest = 0, highest = Inf, fading = 0)
}

core_glm <- function(loss, x = core_data$x) {
  y <- as.matrix(loss$y)[, NCOL(loss$y)]
  glm(y ~ 0 + x, loss$kind, weights = loss$weights, offset = loss$offset, epsilon = 1e-14)
}

for (kind in c("gaussian", "poisson", "binomial")) {
  test_that(paste("a function with a", kind, "loss gives what glm() gives"), {
    objective <- list(predictor = core_line, loss = core_loss(kind))
    oracle <- core_glm(objective$loss)
    # A function stays on R's thread, whatever the runtime offers.
    solved <- cpp_solve(with_squares(objective), c(1, 1, 1), core_descent, runtime(2L))
    theta <- solved$theta[[1]]
    expect_equal(theta, unname(coef(oracle)), tolerance = 1e-7)
    expect_equal(solved$loss, deviance(oracle))

    hat <- unname(hatvalues(oracle))
    tangent <- cpp_tangent(objective, theta, numeric(3), TRUE, TRUE, runtime(2L))
    expect_equal(tangent$leverages, hat, tolerance = 1e-6)
    expect_equal(tcrossprod(tangent$root), unname(summary(oracle)$cov.unscaled), tolerance = 1e-6)
    curved <- cpp_curved_leverages(objective, theta, numeric(3), runtime(2L))
    expect_equal(curved, hat, tolerance = 1e-6)

    withdrawn <- cpp_withdrawn_outputs(objective, theta, tangent$root, hat, runtime(2L))
    one_step <- core_line$values(theta) - hat / (1 - hat) * residuals(oracle, "working")
    expect_equal(drop(withdrawn), unname(one_step), tolerance = 1e-6)

    refitted <- cpp_refit_outputs(objective, theta, numeric(3), 50L, runtime(2L))
    objective$loss$weights[7] <- 0
    expect_equal(refitted[7], core_line$values(coef(core_glm(objective$loss)))[7], tolerance = 1e-6)
  })

  test_that(paste("a network written as a function has its curvature under a", kind, "loss"), {
    network <- list(predictor = core_network(), loss = core_loss(kind))
    shape <- network$predictor
    written <- list(loss = network$loss, predictor = list(
      kind = "function",
      values = function(theta) cpp_network_predict(shape, shape$x, theta, runtime(0L)),
      jacobian = function(theta) {
        cpp_network_jacobian(shape, shape$x, theta, rep(1, core_rows), runtime(0L))
      }
    ))
    penalty <- core_penalty(7, 0.01)
    start <- c(0, 0.5, 0, 0.5, 0.2, 1, -1)
    polished <- cpp_polish(network, start, penalty, core_options, runtime())
    theta <- polished$theta[[1]]
    expect_equal(
      cpp_polish(written, theta + 0.01, penalty, core_options, runtime())$loss, polished$loss,
      tolerance = 1e-6
    )
    expect_equal(
      cpp_curved_leverages(written, theta, penalty$decay, runtime()),
      cpp_curved_leverages(network, theta, penalty$decay, runtime()),
      tolerance = 1e-3
    )
  })
}

core_links <- c(
  lapply(setNames(nm = c("log", "logit", "probit", "cauchit", "cloglog")), function(name) {
    c(make.link(name), list(core = list(kind = name)))
  }),
  Map(
    function(link, power) c(link, list(core = list(kind = "power", power = power))),
    list(
      identity = make.link("identity"), inverse = make.link("inverse"), sqrt = make.link("sqrt"),
      `1/mu^2` = make.link("1/mu^2"), cube_root = power(1 / 3)
    ),
    c(1, -1, 0.5, -2, 1 / 3)
  )
)

core_scatter <- function(family, ...) {
  list(core = list(...), deviance = family$dev.resids, variance = family$variance)
}
core_scatters <- list(
  gaussian = core_scatter(gaussian(), kind = "power", power = 0),
  poisson = core_scatter(poisson(), kind = "power", power = 1),
  gamma = core_scatter(Gamma(), kind = "power", power = 2),
  inverse_gaussian = core_scatter(inverse.gaussian(), kind = "power", power = 3),
  binomial = core_scatter(binomial(), kind = "binomial"),
  negbin = core_scatter(kind = "negbin", theta = 0.3, family = list(
    dev.resids = function(y, m, w) {
      2 * w * (ifelse(y > 0, y * log(y / m), 0) - (y + 0.3) * log((y + 0.3) / (m + 0.3)))
    },
    variance = function(m) m + m^2 / 0.3
  )),
  student = core_scatter(kind = "student", df = 3, scale = 0.1, family = list(
    dev.resids = function(y, m, w) w * 4 * 0.1^2 * log1p(2 * (y - m)^2 / (3 * 0.1^2))
  ))
)

core_linked <- function(link, scatter, y, weights = rep(1, length(y)), scale = 1, offset = NULL) {
  list(
    kind = "linked", link = core_links[[link]]$core, scatter = core_scatters[[scatter]]$core,
    y = y, weights = weights, precisions = rep(2, length(y)), scale = scale, offset = offset
  )
}

# The outputs are those given, plus a parameter that is 0.
core_outputs <- function(loss, outputs) {
  list(loss = loss, predictor = list(
    kind = "function",
    values = function(theta) outputs + theta,
    jacobian = function(theta) cbind(rep(1, length(outputs)))
  ))
}
core_cost <- function(loss, outputs) {
  still <- replace(core_options, "max_iterations", 0L)
  cpp_descend(
    core_outputs(loss, outputs), 0, list(core_penalty(1, 0)), still, NULL, FALSE, runtime(0L)
  )$loss
}
core_leverages <- function(loss, outputs) {
  cpp_tangent(core_outputs(loss, outputs), 0, 0, FALSE, TRUE, runtime(0L))$leverages
}

for (kernel in supported_kernels()) {
  test_that(paste("every link and scatter has R's deviance and information:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    means <- plogis(2 * core_data$link)
    weights <- replace(core_data$weights, c(5, 140), 0)
    for (scatter in names(core_scatters)) {
      y <- core_data$uniform
      y[1:2] <- switch(scatter, gamma = , inverse_gaussian = c(1e-3, 1), c(0, 1))
      oracle <- core_scatters[[scatter]]
      for (link in names(core_links)) {
        eta <- core_links[[link]]$linkfun(means)
        loss <- core_linked(link, scatter, y, weights, 0.5, core_data$offset)
        # Whatever a row of weight 0 holds, it counts for nothing.
        outputs <- replace(2 * (eta - core_data$offset), c(5, 140), c(NaN, -1e300))
        expect_equal(
          core_cost(loss, outputs), 4 * sum(oracle$deviance(y, means, weights)),
          tolerance = 1e-11, label = paste(scatter, link)
        )
        if (scatter != "student") {
          information <- weights * core_links[[link]]$mu.eta(eta)^2 / oracle$variance(means)
          expect_equal(
            core_leverages(loss, outputs), information / sum(information),
            tolerance = 1e-10, label = paste(scatter, link)
          )
        }
      }
    }
  })
}

for (kernel in supported_kernels()) {
  test_that(paste("a deviance keeps its digits near the mean, and far from it:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    for (scatter in setdiff(names(core_scatters), "student")) {
      found <- core_cost(core_linked("identity", scatter, 0.375 + 2^-45), 0.375)
      expect_equal(found * 2^90, 1 / core_scatters[[scatter]]$variance(0.375), tolerance = 1e-12)
    }
    far <- function(link, scatter, y, output) core_cost(core_linked(link, scatter, y), output)
    expect_equal(far("log", "negbin", 2, 80), core_scatters$negbin$deviance(2, exp(80), 1))
    expect_equal(far("identity", "poisson", 1e-300, 1e30), 2e30)
    expect_equal(far("probit", "binomial", 0, 15), -2 * pnorm(-15, log.p = TRUE), tolerance = 1e-14)
    expect_equal(far("logit", "binomial", 0, 50), 100, tolerance = 1e-14)
    expect_equal(far("cloglog", "binomial", 1, -50), 100, tolerance = 1e-14)
    expect_equal(far("cloglog", "binomial", 0, 5), 2 * exp(5), tolerance = 1e-14)
    for (link in c("logit", "probit", "cauchit", "cloglog")) {
      expect_true(is.finite(far(link, "binomial", 0, 1e200) + far(link, "binomial", 1, -1e200)))
    }
  })

  test_that(paste("an impossible mean has no loss:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    last_row <- function(link, scatter, y, output) {
      core_cost(core_linked(link, scatter, c(rep(0.5, 130), y)), c(rep(0.5, 130), output))
    }
    # A loss of NaN, unlike an infinite one, takes the row's slope with it.
    impossible <- function(...) expect_error(last_row(...), "Jacobian is not finite")
    for (scatter in c("poisson", "gamma", "inverse_gaussian", "binomial", "negbin")) {
      for (mean in c(0, -0.1, -0.3, -2)) {
        impossible("identity", scatter, 0.5, mean)
      }
    }
    for (scatter in c("poisson", "binomial", "negbin")) {
      expect_identical(last_row("identity", scatter, 0, 0), 0)
      impossible("identity", scatter, 0, -0.1)
    }
    impossible("log", "binomial", 1, 0.1)
    for (link in c("sqrt", "1/mu^2", "cube_root")) {
      impossible(link, "gaussian", 1, -1)
      impossible(link, "gaussian", 1, 0)
    }
    for (link in names(core_links)) {
      impossible(link, "gaussian", 1, NaN)
    }
  })
}

test_that("a linked loss on a canonical link is the loss that has that link built in", {
  for (kind in c("poisson", "binomial")) {
    own <- core_loss(kind)
    link <- if (kind == "poisson") "log" else "logit"
    linked <- core_linked(link, kind, as.matrix(own$y)[, NCOL(own$y)], own$weights, 1, own$offset)
    fits <- lapply(list(own, linked), function(loss) {
      objective <- list(predictor = core_network(0), loss = loss)
      fit <- cpp_descend(
        objective, numeric(3), list(core_penalty(3, 0)), core_options, NULL, FALSE, runtime()
      )
      curved <- cpp_curved_leverages(objective, fit$theta[[1]], numeric(3), runtime())
      c(fit[c("theta", "loss", "loo_rmse", "least_mean")], list(curved))
    })
    expect_equal(fits[[2]], fits[[1]], tolerance = 1e-7)
  }
})

test_that("the thread count changes no bit of a linked fit", {
  rows <- rep(seq_len(core_rows), 61)
  objective <- list(
    predictor = replace(core_network(), "x", list(core_data$x[rows, ])),
    loss = core_linked("probit", "binomial", core_data$uniform[rows])
  )
  options <- replace(core_options, "max_iterations", 5L)
  fits <- lapply(1:2, function(threads) {
    cpp_polish(objective, seq(0.1, 0.7, 0.1), core_penalty(7), options, runtime(threads))
  })
  expect_identical(fits[[1]], fits[[2]])
})

test_that("a box holds any predictor, even from a start outside it", {
  loss <- core_loss("poisson")
  box <- list(lower = c(-Inf, -Inf, 0.25), upper = rep(Inf, 3))
  held <- replace(loss, "offset", list(loss$offset + 0.25 * core_data$x[, 3]))
  expected <- c(unname(coef(core_glm(held, core_data$x[, 1:2]))), 0.25)
  for (predictor in list(core_line, core_network(0))) {
    objective <- list(predictor = predictor, loss = loss, box = box)
    found <- cpp_descend(
      objective, numeric(3), list(core_penalty(3, 0)), core_options, NULL, FALSE, runtime()
    )
    expect_equal(found$theta[[1]], expected, tolerance = 1e-6)
  }
})

test_that("smoothness adds to a deviance", {
  loss <- core_loss("poisson")
  objective <- list(
    predictor = core_network(), loss = loss, smoothness = list(weight = 0.5, inputs = 2)
  )
  cost <- function(theta) {
    unit <- tanh(drop(core_data$x %*% theta[5:7]))
    means <- exp(drop(core_data$x %*% theta[1:3]) + theta[4] * unit + loss$offset)
    curvature <- -2 * theta[4] * theta[6]^2 * unit * (1 - unit^2)
    sum(poisson()$dev.resids(loss$y, means, loss$weights), 0.5 * loss$weights * curvature^2) +
      0.1 * sum(theta^2)
  }
  start <- c(0, 0.5, 0, 0.5, 0.2, 1, -1)
  theta <- cpp_polish(objective, start, core_penalty(7), core_options, runtime())$theta[[1]]
  slopes <- apply(diag(1e-6, 7), 1, function(step) (cost(theta + step) - cost(theta - step)) / 2e-6)
  expect_lt(max(abs(slopes)), 1e-4)
})

# Good arguments for every function of the binding.
core_arguments <- function(kind = "poisson", predictor = core_network()) {
  objective <- list(
    predictor = predictor, loss = core_loss(kind),
    box = list(lower = rep(-9, 7), upper = rep(9, 7))
  )
  theta <- seq(0.1, 0.7, 0.1)
  list(
    objective = objective, validation = objective, theta = theta, thetas = cbind(theta),
    starts = cbind(theta), offered = cbind(theta), size = 1, decay = rep(0.1, 7),
    penalty = core_penalty(7), penalties = list(core_penalty(7)),
    options = replace(core_options, "max_iterations", 2), max_iterations = 1,
    by_leave_one_out = FALSE, whole = TRUE, equilibrate = TRUE, root = diag(7),
    leverages = rep(0.1, core_rows), residuals = core_data$link, runtime = runtime(0L),
    shape = core_network()[-(1:2)], inputs = core_data$x, mix = cbind(core_data$weights),
    x = core_data$x[, c(1:3, 1:3, 1)], y = core_data$link, weights = core_data$weights,
    coefficients = theta, refits = list(list(
      objective = objective, start = theta, penalty = core_penalty(7), x = core_data$x
    ))
  )
}

core_call <- function(name, arguments) do.call(name, arguments[names(formals(name))])

# The positions of all that a nested list holds, its lists included.
core_paths <- function(value, path = NULL) {
  inner <- if (is.list(value)) {
    lapply(seq_along(value), function(i) core_paths(value[[i]], c(path, i)))
  }
  c(if (!is.null(path)) list(path), unlist(inner, recursive = FALSE))
}

core_spoil <- function(value) {
  spoilt <- list("text", list(), NA, globalenv())
  if (is.matrix(value)) {
    c(spoilt, list(value[-1, , drop = FALSE], value[0, , drop = FALSE], value > 0))
  } else if (is.numeric(value) && length(value) > 1) {
    c(spoilt, list(value[-1], c(value, 1), value[0], value > 0))
  } else if (is.numeric(value)) {
    c(spoilt, list(-1, NA_integer_, NaN, c(value, value), value[0]))
  } else {
    spoilt
  }
}

test_that("any part of any argument is refused if its type or length is wrong", {
  functions <- c(
    "cpp_descend", "cpp_polish", "cpp_tangent", "cpp_curved_leverages",
    "cpp_refit_outputs", "cpp_withdrawn_outputs", "cpp_select_units", "cpp_refine_linear",
    "cpp_network_predict", "cpp_network_jacobian", "cpp_network_variance", "cpp_leave_one_out",
    "cpp_refit_folds"
  )
  for (name in functions) {
    kind <- if (name == "cpp_select_units") "gaussian" else "poisson"
    good <- core_arguments(kind)[names(formals(name))]
    expect_no_error(core_call(name, good))
    accepted <- Filter(function(path) {
      any(vapply(core_spoil(good[[path]]), function(value) {
        good[[path]] <- value
        tryCatch(!is.null(core_call(name, good)), `std::invalid_argument` = function(error) FALSE)
      }, NA))
    }, core_paths(good))
    # A prediction is for any number of rows.
    free <- switch(name, cpp_network_predict = "inputs", cpp_refit_folds = "refits", character())
    expect_equal(names(good)[vapply(accepted, `[`, 0, 1)], free, label = name)
  }
})

test_that("the same holds for the calls of formulas, and for their tapes", {
  data <- data.frame(x = core_data$x[, 2], g = rep(1:2, 75))
  inputs <- formula_functions(y ~ a[g] * exp(k * x), list(a = c(1, 1), k = 1), data)
  predictor <- c(inputs[c("tape", "columns")], kind = "function")
  theta <- c(1, 2, 0.5)
  good <- list(
    objective = with_squares(list(predictor = predictor, loss = core_loss("gaussian")[1:3])),
    predictor = predictor, n_rows = core_rows, theta = theta, thetas = cbind(theta),
    starts = cbind(theta), options = descent_options(2L), runtime = runtime(0L)[-1],
    images = cbind(-theta), changes = cbind(core_data$weights), by_response = FALSE,
    plan = list(
      starts = cbind(theta), given = cbind(theta), exploring = "never", seed = 0,
      n_descents = 0, persistence = 1, descent = descent_options(2L)
    )
  )
  functions <- c(
    "cpp_formula_values", "cpp_formula_jacobian", "cpp_solve", "cpp_search_formula",
    "cpp_find_twins", "cpp_follow_formula"
  )
  for (name in functions) {
    own <- good[names(formals(name))]
    own$objective$squares <- if (name != "cpp_follow_formula") own$objective$squares
    expect_no_error(core_call(name, own))
    accepted <- Filter(function(path) {
      any(vapply(core_spoil(own[[path]]), function(value) {
        own[[path]] <- value
        tryCatch(!is.null(core_call(name, own)), `std::invalid_argument` = function(error) FALSE)
      }, NA))
    }, core_paths(own))
    # Unused parameters do no harm.
    expect_length(setdiff(names(own)[vapply(accepted, `[`, 0, 1)], "theta"), 0)
  }
  faulty <- function(...) {
    spoilt <- modifyList(predictor, list(...))
    expect_error(cpp_formula_values(spoilt, core_rows, theta, runtime(0L)), "tape")
  }
  faulty(tape = list(operations = sub("exp", "system", predictor$tape$operations)))
  faulty(tape = list(operands = predictor$tape$operands + 1))
  faulty(tape = list(values = predictor$tape$values + 9))
  faulty(columns = predictor$columns + 5)
})

test_that("parts that do not fit together are refused by name", {
  refuses <- function(message, ..., name = "cpp_polish", good = core_arguments()) {
    expect_error(core_call(name, modifyList(good, list(...))), message, fixed = TRUE)
  }
  refuses("`objective$loss$kind` must be one string", objective = list(loss = list(kind = NULL)))
  refuses("must have 2 columns, not 1", objective = list(loss = list(kind = "binomial")))
  refuses("two or more classes", objective = list(loss = list(kind = "multinomial")))
  refuses("NULL for a Gaussian", objective = list(loss = list(kind = "gaussian")))
  refuses("must have 2 outputs, not 1", objective = list(loss = core_loss("multinomial")))
  refuses("not be negative", objective = list(loss = list(weights = -core_data$weights)))
  refuses("must have a row", objective = list(
    predictor = list(x = core_data$x[0, ]),
    loss = list(y = numeric(), weights = numeric(), offset = numeric())
  ))
  for (wrong in list(list(size = 2), list(n_inputs = 2), list(n_direct = 7, size = 0))) {
    refuses("do not match the network", objective = list(predictor = wrong))
  }
  refuses("must be whole", objective = list(predictor = list(size = 1.5)))
  refuses("must be whole", objective = list(predictor = list(size = 2^31)))
  for (inputs in list(0, 4, NA_integer_)) {
    refuses("from 1 to 3", objective = list(smoothness = list(weight = 1, inputs = inputs)))
  }
  refuses("at least 0", objective = list(smoothness = list(weight = -1, inputs = 2)))
  refuses("lower bound", objective = list(box = list(lower = rep(10, 7))))
  refuses("lower bound", objective = list(box = list(upper = rep(NaN, 7))))
  for (group in c(-1, NA, 1e9)) {
    refuses("`penalty$group` must be whole", penalty = list(group = rep(group, 7)))
  }
  refuses("`penalty$lowest` must be at least", penalty = list(lowest = -1))
  refuses("a Gaussian loss", name = "cpp_select_units")
  refuses("from 0 to 1", size = 2, name = "cpp_select_units", good = core_arguments("gaussian"))

  refuses_function <- function(message, ...) {
    good <- core_arguments(predictor = core_line)
    good$objective$box <- NULL
    good[c("theta", "penalty")] <- list(c(0, 0, 0), core_penalty(3))
    refuses(message, ..., good = good)
  }
  returning <- function(name, value) list(predictor = setNames(list(function(theta) value), name))
  refuses_function("must have a parameter", theta = numeric())
  refuses_function("must be a function", objective = list(predictor = list(values = 1)))
  refuses_function("2 outputs, not 1", objective = list(loss = core_loss("multinomial")))
  refuses_function("a network", objective = list(smoothness = list(weight = 1, inputs = 1)))
  refuses_function("did not give numbers", objective = returning("values", "a"))
  refuses_function("one value for each row", objective = returning("values", 1:3))
  refuses_function("one value for each row", objective = returning("jacobian", t(core_data$x)))
})

test_that("a bad part of a linked loss is refused", {
  cost <- function(loss) core_cost(loss, core_data$uniform)
  for (scatter in c("gamma", "negbin", "student")) {
    good <- core_linked("sqrt", scatter, core_data$uniform, offset = numeric(core_rows))
    good$dispersion <- 1
    good$precisions <- if (scatter == "student") good$precisions
    expect_true(is.finite(cost(good)))
    accepted <- lapply(core_paths(good), function(path) {
      Filter(function(value) {
        good[[path]] <- value
        tryCatch(!is.null(cost(good)), `std::invalid_argument` = function(error) FALSE)
      }, core_spoil(good[[path]]))
    })
    # A link's power may be negative.
    expect_identical(unlist(accepted), -1)
  }

  refuses <- function(message, ...) {
    good <- core_linked("log", "student", core_data$uniform)
    expect_error(cost(modifyList(good, list(...))), message, fixed = TRUE)
  }
  refuses("must name a link", link = list(kind = "tanh"))
  refuses("must not be 0", link = list(kind = "power", power = 0))
  refuses("be power, binomial, negbin, student", scatter = list(kind = "normal"))
  refuses("from 0 to 3", scatter = list(kind = "power", power = 4))
  refuses("$theta` must be above 0", scatter = list(kind = "negbin", theta = 0))
  refuses("$df` must be above 0", scatter = list(df = 0))
  refuses("$scatter$scale` must be above 0", scatter = list(scale = 0))
  refuses("$loss$scale` must be above 0", scale = 0)
  refuses("$precisions` must not be negative", precisions = -core_data$weights)
})
