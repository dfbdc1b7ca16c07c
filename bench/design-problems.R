# Designed experiments with a known truth. A design has its runs in coded units, and a function that
# draws new settings from its region.

as_runs <- function(x) setNames(as.data.frame(x), paste0("x", seq_len(ncol(x))))

corners <- function(k) as.matrix(expand.grid(rep(list(c(-1, 1)), k)))

in_cube <- function(x, n_centres = 0) {
  k <- ncol(x)
  runs <- as_runs(rbind(x, matrix(0, n_centres, k)))
  list(runs = function() runs, region = function(n) as_runs(matrix(runif(n * k, -1, 1), n)))
}

central_composite <- function(k, n_centres, alpha = 2^(k / 4)) {
  in_cube(rbind(corners(k), alpha * diag(k), -alpha * diag(k)), n_centres)
}

box_behnken <- function(k, n_centres) {
  edges <- utils::combn(k, 2, simplify = FALSE, FUN = function(pair) corners(2) %*% diag(k)[pair, ])
  in_cube(do.call(rbind, edges), n_centres)
}

# Each generator lists the columns whose product is one more input.
factorial_design <- function(k, n_centres, generators = list()) {
  x <- corners(k - length(generators))
  more <- lapply(generators, function(columns) apply(x[, columns], 1, prod))
  in_cube(cbind(x, do.call(cbind, more)), n_centres)
}

latin_hypercube <- function(k, n) {
  runs <- function() as_runs(replicate(k, 2 * (sample(n) - runif(n)) / n - 1))
  list(runs = runs, region = in_cube(diag(k))$region)
}

# The simplex lattice, the centroid, the points halfway to it from each corner, and the corners.
mixture <- function(k, steps) {
  grid <- as.matrix(expand.grid(rep(list(0:steps), k)))
  lattice <- grid[rowSums(grid) == steps, ] / steps
  runs <- as_runs(rbind(lattice, 1 / k, (diag(k) + 1 / k) / 2, diag(k)))
  region <- function(n) as_runs(proportions(matrix(rexp(n * k), n), 1))
  list(runs = function() runs, region = region)
}

# The design once for each level of a factor or, as `blocks`, shared out among them.
with_factor <- function(design, levels, blocks = NULL) {
  runs <- function() {
    x <- design$runs()
    if (is.null(blocks)) merge(x, data.frame(g = levels)) else cbind(x, g = levels[blocks])
  }
  list(runs = runs, region = function(n) cbind(design$region(n), g = sample(levels, n, TRUE)))
}

# The yield of B in A -> B -> C, where both rates follow Arrhenius's law.
intermediate <- function(temperature, time, catalyst = 0) {
  first <- exp(0.7 * temperature + 0.4 * catalyst)
  second <- 0.25 * exp(temperature)
  hours <- 1.6 + 0.8 * time
  100 * first / (first - second) * (exp(-second * hours) - exp(-first * hours))
}

# A design, its truth, and the noise as a share of the truth's standard deviation over the region.
design_problems <- list(
  `composite 2, dome` = list(central_composite(2, 5), 0.15, quote(
    80 + x1 + 0.5 * x2 - 1.4 * x1^2 - x2^2 + 0.25 * x1 * x2
  )),
  `composite 2, kinetic` = list(central_composite(2, 5), 0.1, quote(intermediate(x1, x2))),
  `composite 2, peak` = list(central_composite(2, 5), 0.1, quote(
    exp(-((x1 - 0.3)^2 + (x2 + 0.2)^2) / 1.2)
  )),
  `composite 3, plane` = list(central_composite(3, 6), 0.3, quote(3 * x1 - 2 * x2 + x3)),
  `composite 3, blocks` = list(
    with_factor(central_composite(3, 6), c("I", "II"), rep(c(1, 2, 1, 2), c(8, 6, 4, 2))), 0.2,
    quote(2 * x1 + x2 - x3 - 1.5 * x1^2 - x3^2 + x1 * x2 + 1.5 * (g == "II"))
  ),
  `composite 4, plateau` = list(central_composite(4, 6, 1), 0.1, quote(
    plogis(1 + 2 * x1 + 1.5 * x2 + x3) + 0.05 * x4
  )),
  `Box-Behnken 3, quadratic` = list(box_behnken(3, 3), 0.2, quote(
    x1 - 2 * x2 + 0.5 * x3 - 2 * x1^2 + x2^2 - 1.5 * x3^2 + x1 * x2 - 0.8 * x2 * x3
  )),
  `Box-Behnken 3, kinetic` = list(box_behnken(3, 3), 0.1, quote(intermediate(x1, x2, x3))),
  `Box-Behnken 4, peak` = list(box_behnken(4, 3), 0.15, quote(
    exp(-((x1 - 0.3)^2 + (x2 + 0.4)^2 + 0.5 * x3^2 + 0.2 * (x4 - 0.5)^2) / 2)
  )),
  `factorial 3, plane` = list(factorial_design(3, 4), 0.25, quote(2 * x1 + x2 - 1.5 * x3)),
  `factorial 4, interactions` = list(factorial_design(4, 4), 0.15, quote(
    3 * x1 + 1.5 * x3 + 2 * x4 - 2.5 * x1 * x3 + 2 * x1 * x4
  )),
  `fraction 6, plateau` = list(factorial_design(6, 4, list(1:3, 2:4)), 0.2, quote(
    1 - exp(-(1.5 + 0.7 * x1 + 0.5 * x2 + 0.2 * x5))
  )),
  `mixture 3, quadratic` = list(mixture(3, 2), 0.15, quote(
    12 * x1 + 9 * x2 + 16 * x3 + 19 * x1 * x2 + 11 * x1 * x3 - 10 * x2 * x3
  )),
  `mixture 4, plateau` = list(mixture(4, 2), 0.1, quote((x1 + 0.5 * x4) / (0.3 + x1) + 0.3 * x2)),
  `hypercube 2, peak` = list(latin_hypercube(2, 25), 0.1, quote(
    exp(-((x1 - 0.2)^2 + (x2 + 0.1)^2) / 0.5)
  )),
  `hypercube 2, factor` = list(with_factor(latin_hypercube(2, 8), c("a", "b", "c")), 0.15, quote(
    tanh(1.5 * x1 + 0.5) * c(a = 1, b = 1.3, c = 0.8)[g] - 0.5 * x2^2 + 0.4 * (g == "c")
  )),
  `hypercube 3, kinetic` = list(latin_hypercube(3, 20), 0.1, quote(intermediate(x1, x2, x3))),
  `hypercube 5, quadratic` = list(latin_hypercube(5, 30), 0.2, quote(
    2 * x1 - x2 + x3 + 0.5 * x5 - 2 * x1^2 - x4^2 + 1.5 * x1 * x2 + x3 * x4
  )),
  `hypercube 6, plateau` = list(latin_hypercube(6, 40), 0.15, quote(
    tanh(1 + 1.5 * x1 + x2 - x3) + 0.2 * x4
  ))
)

# The `train`ing runs, and `test` settings with their `truth` and a new measurement `y` of each.
draw_experiment <- function(problem, n_test = 300) {
  test <- problem[[1]]$region(n_test)
  test$truth <- unname(eval(problem[[3]], test))
  noise <- problem[[2]] * sd(test$truth)
  test$y <- test$truth + rnorm(n_test, 0, noise)
  train <- problem[[1]]$runs()
  train$y <- unname(eval(problem[[3]], train)) + rnorm(nrow(train), 0, noise)
  list(train = train, test = test)
}
