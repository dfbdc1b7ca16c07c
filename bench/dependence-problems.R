# The problems of dependence.R.

# `a` and `b` belong to the lot, and `x` and `z` to the row.
draw_lots <- function(n_lots, size, truth, between, within) {
  lot <- rep(seq_len(n_lots), rep_len(size, n_lots))
  n <- length(lot)
  data <- data.frame(
    lot = factor(lot), x = runif(n, -2, 2), z = runif(n, -2, 2), a = runif(n_lots, -2, 2)[lot],
    b = runif(n_lots, -2, 2)[lot]
  )
  cbind(data, y = truth(data) + rnorm(n_lots, 0, between)[lot] + rnorm(n, 0, within))
}

# Of unit variance.
draw_series <- function(n, phi) {
  c(stats::filter(rnorm(n + 200, 0, sqrt(1 - phi^2)), phi, "recursive"))[-(1:200)]
}

draw_log <- function(n, inputs, errors, truth, white) {
  bounded <- function() 4 * pnorm(draw_series(n, inputs)) - 2
  data <- data.frame(x = bounded(), z = bounded(), a = bounded())
  cbind(data, y = truth(data) + 0.5 * draw_series(n, errors) + rnorm(n, 0, white))
}

# `draw` gives that many times the training data.
lots <- function(formula, n_lots, size, truth, between = 1, within = 0.3) {
  draw <- function(times) draw_lots(times * n_lots, size, truth, between, within)
  list(formula = formula, groups = ~lot, draw = draw)
}

logs <- function(n, inputs, errors, truth, white = 0) {
  draw <- function(times) draw_log(times * n, inputs, errors, truth, white)
  list(formula = y ~ x + z + a, serial = TRUE, draw = draw)
}

plane <- function(d) d$x - 0.5 * d$z
bent <- function(d) 1.5 * sin(1.5 * d$x) + 0.5 * d$z^2
dependent_problems <- list(
  `lots, idle inputs` = lots(y ~ x + a + b, 20, 15, function(d) 2 * tanh(d$x)),
  `lots, a plane` = lots(y ~ x + a + b, 15, 8, function(d) d$x + d$a),
  `lots, a product` = lots(y ~ x + a + b, 30, 6, function(d) d$x * d$a, 0.5),
  `lots, bent in the lot` = lots(y ~ x + a + b, 40, 5, function(d) d$x + d$a^2, 0.5),
  `lots, unequal` = lots(y ~ x + z + a + b, 24, c(2, 5, 14), bent),
  `lots, weak` = lots(y ~ x + z + a + b, 30, 8, bent, 0.3, 0.4),
  `repeats, three` = lots(y ~ a + b, 40, 3, function(d) sin(d$a) + d$b / 2, 0.4, 0.05),
  `repeats, five` = lots(y ~ a + b, 25, 5, function(d) d$a * d$b, 0.5, 0.2),
  `log, a plane` = logs(300, 0.95, 0.95, plane),
  `log, bent` = logs(300, 0.95, 0.95, bent),
  `log, white on top` = logs(300, 0.9, 0.9, bent, 0.3),
  `log, quick inputs` = logs(150, 0.3, 0.8, function(d) d$x * d$z)
)

scattered <- function(n = 120) {
  data <- draw_lots(n, 1, bent, 0, 0.4)
  data[c("x", "z", "a", "y")]
}
sorted <- function(data, by) data[order(by(data)), ]
independent_problems <- list(
  `any order` = scattered,
  `sorted by an input` = function() sorted(scattered(), function(d) d$x),
  `sorted by the response` = function() sorted(scattered(), function(d) d$y),
  `sorted by the mean` = function() sorted(scattered(), bent),
  `a grid` = function() {
    grid <- expand.grid(x = seq(-2, 2, 0.4), z = -2:2, a = 0:1)
    cbind(grid, y = bent(grid) + rnorm(nrow(grid), 0, 0.2))
  },
  `rounded inputs` = function() {
    data <- round(scattered(200), 1)
    replace(data, "y", list(bent(data) + rnorm(200, 0, 0.2)))
  },
  `lots with no effect` = function() {
    draw_lots(20, 8, function(d) d$x + sin(d$a), 0, 0.3)[c("x", "a", "b", "y")]
  },
  `slow inputs` = function() draw_log(200, 0.95, 0, bent, 0)
)

real_fits <- alist(
  ChickWeight = levnet(weight ~ Time + Diet, ChickWeight, groups = ~Chick),
  CO2 = levnet(uptake ~ conc + Type + Treatment, CO2, groups = ~Plant),
  Theoph = levnet(conc ~ Time + Dose + Wt, Theoph, groups = ~Subject),
  Soybean = levnet(log(weight) ~ Time + Variety + Year, nlme::Soybean, groups = ~Plot),
  Dialyzer = levnet(rate ~ pressure + QB, nlme::Dialyzer, groups = ~Subject),
  Orthodont = levnet(distance ~ age + Sex, nlme::Orthodont, groups = ~Subject),
  airquality = levnet(Temp ~ Wind + Solar.R + Ozone, airquality, serial = TRUE),
  Seatbelts = levnet(drivers ~ kms + PetrolPrice, as.data.frame(Seatbelts), serial = TRUE)
)

mixed_model <- function(formula, data, random) {
  list(formula = formula, data = as.data.frame(data), random = random)
}
mixed_models <- list(
  Orange = mixed_model(circumference ~ SSlogis(age, Asym, xmid, scal), Orange, Asym ~ 1 | Tree),
  Loblolly = mixed_model(height ~ SSasymp(age, Asym, R0, lrc), Loblolly, Asym + lrc ~ 1 | Seed),
  CO2 = mixed_model(uptake ~ SSasympOff(conc, Asym, lrc, c0), CO2, Asym + lrc ~ 1 | Plant),
  Theoph = mixed_model(conc ~ SSfol(Dose, Time, lKe, lKa, lCl), Theoph, lKa + lCl ~ 1 | Subject),
  Indometh = mixed_model(
    conc ~ SSbiexp(time, A1, lrc1, A2, lrc2), Indometh, A1 + lrc1 + A2 ~ 1 | Subject
  ),
  Soybean = mixed_model(
    weight ~ SSlogis(Time, Asym, xmid, scal), nlme::Soybean, Asym + xmid + scal ~ 1 | Plot
  )
)

study_truth <- c(top = 10, rate = 0.6, base = 2)
draw_study <- function(n = 12) {
  data <- expand.grid(time = c(0, 0.5, 1, 2, 3, 5, 8), subject = seq_len(n))
  own <- function(name, sd) rnorm(n, study_truth[[name]], sd)[data$subject]
  mean <- own("top", 1.5) * exp(-own("rate", 0.1) * data$time) + study_truth[["base"]]
  cbind(data, y = mean + rnorm(nrow(data), 0, 0.3))
}
