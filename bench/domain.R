# What in_domain() accepts and refuses, and whether the band narrows along rays that leave the data.
source("bench/common.R")
options(levnet.threads = 1)

# The domain is the same whichever model wins, so a linear one will do.
domain_of <- function(inputs) {
  quietly(levnet(y ~ ., cbind(inputs, y = rnorm(nrow(inputs))), size = 0))
}
table_of <- function(...) unname(data.frame(...)) |> as.matrix() |> as.data.frame()
uniform <- function(n, p, low = -1) table_of(matrix(runif(n * p, low, 1), n))
grid_of <- function(...) table_of(expand.grid(...))
corners <- function(p) grid_of(rep(list(c(-1, 1)), p))

problems <- reference_csv("experiments", "problems.csv")
folds <- reference_csv("experiments", "folds.csv")

held_out <- function(name) {
  data <- reference_csv("experiments", paste0(name, ".csv"))
  fold <- with(folds[folds$name == name, ], fold[order(row)])
  inside <- lapply(1:5, function(k) {
    in_domain(domain_of(data[fold != k, names(data) != "y"]), data[fold == k, ])
  })
  data.frame(name, accepted = mean(unlist(inside)))
}
sets <- show_table("Held-out rows", lapply(problems$name, held_out))
print(round(c(accepted = mean(sets$accepted), worst = min(sets$accepted)), 4))

set.seed(1)
car <- data.frame(wt = 1.7, disp = 450)
show_table("A light car with a large engine", data.frame(
  default = in_domain(levnet(mpg ~ wt + disp, mtcars), car),
  network = in_domain(levnet(mpg ~ wt + disp, mtcars, size = 2), car),
  linear = in_domain(levnet(mpg ~ wt + disp, mtcars, size = 0), car),
  formula = in_domain(levnls(mpg ~ a * wt^b * disp^c, mtcars, c(a = 50, b = 0, c = 0)), car)
))

# Each of `cases` draws some data and some new rows.
acceptance <- function(title, cases) {
  show_table(title, Map(function(case, name) {
    shares <- replicate(replicates(20), with(case(), mean(in_domain(domain_of(data), new))))
    data.frame(case = name, accepted = mean(shares), least = min(shares), most = max(shares))
  }, cases, names(cases)))
}

# Random blends of a few runs fill the hull of a design.
interior <- function(draw) {
  function() {
    data <- draw()
    shares <- t(replicate(200, replace(numeric(nrow(data)), sample(nrow(data), 3), rexp(3))))
    list(data = data, new = table_of(proportions(shares, 1) %*% as.matrix(data)))
  }
}
hypercube <- function(n, p) table_of(replicate(p, (sample(n) - runif(n)) / n))
composite <- function(p) {
  table_of(rbind(as.matrix(corners(p)), 2^(p / 4) * rbind(diag(p), -diag(p)), 0))
}
acceptance("The interior of designs", lapply(FUN = interior, list(
  `2^2, three times` = \() corners(2)[rep(1:4, 3), ],
  `2^3, as measured` = \() corners(3)[rep(1:8, 3), ] + rnorm(72, 0, 0.03),
  `2^5` = \() corners(5),
  `2^(5-1) with centre points` = \() rbind(transform(corners(4), V5 = V1 * V2 * V3 * V4), 0, 0),
  `central composite, 2` = \() composite(2),
  `central composite, 4` = \() composite(4),
  `Box-Behnken` = \() subset(grid_of(-1:1, -1:1, -1:1), (V1^2 + V2^2 + V3^2) %in% c(0, 2)),
  `simplex lattice` = \() subset(grid_of(0:3, 0:3, 0:3), V1 + V2 + V3 == 3) / 3,
  `hypercube, 10 by 2` = \() hypercube(10, 2),
  `hypercube, 40 by 2` = \() hypercube(40, 2),
  `hypercube, 20 by 5` = \() hypercube(20, 5),
  `log-spaced doses` = \() table_of(rep(10^(-3:2), 3)),
  `three doses` = \() table_of(rep(c(0, 5, 50), 12)),
  `doses by times` = \() grid_of(10^(0:3), 1:10),
  `2 by 20 grid` = \() grid_of(0:1, 1:20),
  `15 random values` = \() uniform(15, 1)
)))

ring <- function(n) {
  angles <- runif(n, 0, 2 * pi)
  table_of(cos(angles), sin(angles)) * runif(n, 0.9, 1.1)
}
clusters <- function(n, p) {
  list(data = table_of(matrix(rnorm(n * p), n) + c(-6, 6)), new = uniform(20, p))
}
cloud <- function(n, p) table_of(0.95 * rnorm(n) + 0.3 * matrix(rnorm(n * p), n))
mixture <- function(n) table_of(proportions(matrix(rexp(3 * n), n), 1))
acceptance("Rows that should be refused", list(
  `off a cloud, 30 by 2` = \() list(data = cloud(30, 2), new = table_of(1.2, -1.2)),
  `off a cloud, 200 by 6` = \() list(data = cloud(200, 6), new = table_of(1, -1, 1, -1, 1, -1)),
  `middle of a ring of 40` = \() list(data = ring(40), new = uniform(20, 2) / 10),
  `middle of a ring of 300` = \() list(data = ring(300), new = uniform(20, 2) / 3),
  `between clusters, 20 by 1` = \() clusters(20, 1),
  `between clusters, 60 by 2` = \() clusters(60, 2),
  `between clusters, 100 by 6` = \() clusters(100, 6),
  `a mixture that adds to 1.1` = \() list(data = mixture(30), new = 1.1 * mixture(20)),
  `half a range beyond` = \() list(data = uniform(50, 3), new = transform(uniform(20, 3), V1 = 2))
))

# The largest fall of a width below its highest value so far, as a share of that value.
largest_fall <- function(widths) max(1 - widths / cummax(widths))

# Each ray starts at a training row, and is followed from where it last leaves the domain.
ray_falls <- function(fit, inputs, width) {
  steps <- c(seq(0, 10, by = 0.1), 15, 20, 50, 100)
  replicate(replicates(20), {
    direction <- rnorm(ncol(inputs)) * (seq_along(inputs) %in% sample(ncol(inputs), 2, TRUE))
    direction <- direction / sqrt(sum(direction^2)) * vapply(inputs, sd, 0)
    ray <- inputs[rep(sample(nrow(inputs), 1), length(steps)), , drop = FALSE] +
      outer(steps, direction)
    ray <- ray[max(which(in_domain(fit, ray))):nrow(ray), , drop = FALSE]
    largest_fall(quietly(width(fit, ray)))
  })
}
widths <- function(interval, ...) {
  function(fit, new) drop(predict(fit, new, interval = interval, ...) %*% c(0, -1, 1))
}
errors <- function(...) function(fit, new) predict(fit, new, se.fit = TRUE, ...)$se.fit
measures <- list(
  confidence = widths("confidence"), prediction = widths("prediction"), se = errors()
)

motorcycle <- levnet(accel ~ times, MASS::mcycle)
times <- data.frame(times = c(-100, -10, -1, 2.4, 57.6, 60, 100, 1000))
show_table("Widths for mcycle", cbind(times, quietly(sapply(measures, \(f) f(motorcycle, times)))))

rays <- function(name, fit, measures) {
  inputs <- model.frame(fit)[-1]
  falls <- unlist(lapply(list(fit, committee(fit)), function(model) {
    lapply(measures, ray_falls, fit = model, inputs = inputs)
  }))
  data.frame(
    name, rays = length(falls), narrowing = sum(falls > 1e-6), over_a_tenth = sum(falls > 0.1),
    largest_fall = max(falls)
  )
}
on_link <- list(errors(type = "link"))
show_table("Rays along which the band narrows", c(
  list(
    rays("mcycle", motorcycle, measures),
    rays("mtcars", levnet(mpg ~ wt + disp, mtcars), measures),
    rays("airquality", levnet(Ozone ~ ., airquality[1:4]), measures),
    rays("Pima, classes", levnet(type ~ glu + bmi + age, MASS::Pima.tr, size = 2), on_link),
    rays("synth, classes", levnet(yc ~ ., MASS::synth.tr, family = binomial()), on_link),
    rays("quakes, counts", levnet(stations ~ mag + depth, quakes, family = poisson()), on_link)
  ),
  lapply(c("alkox", "snar", "suzuki", "fullerenes", "autoam", "slump"), function(name) {
    rays(name, quietly(levnet(y ~ ., reference_csv("experiments", paste0(name, ".csv")))), measures)
  })
))
