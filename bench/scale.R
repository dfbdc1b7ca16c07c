# Threads, the cost of an iteration and of the diagnostics, and growth with the rows. The network
# has 10 inputs and 10 units. Memory is read from /proc, so this needs Linux.
source("bench/common.R")

friedman <- function(n) {
  set.seed(1)
  data <- as.data.frame(lapply(setNames(nm = paste0("x", 1:10)), function(name) runif(n)))
  data$y <- with(data, 10 * sin(pi * x1 * x2) + 20 * (x3 - 0.5)^2 + 10 * x4 + 5 * x5) + rnorm(n)
  data
}

one_start <- function(data, ..., size = 10, decay = "evidence") {
  set.seed(1)
  timed(quietly(levnet(y ~ ., data, size, decay, n_starts = 1, control = levnet_control(...))))
}

fastest <- function(run, times = 3) min(replicate(replicates(times), run()$seconds))
report <- function(label, value) cat(sprintf("%-72s %8.2f\n", label, value))
megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

# First, while the process's peak is still low.
invisible(one_start(friedman(100), max_iterations = 2))
million <- friedman(1e6)
invisible(gc())
before <- megabytes("VmRSS")
large <- one_start(million, max_iterations = 20)
report("1,000,000 rows: peak megabytes beyond the data", megabytes("VmHWM") - before)
data <- friedman(1e5)
report(
  "1,000,000 rows over 100,000, 20 iterations and the diagnostics",
  large$seconds / fastest(function() one_start(data, max_iterations = 20))
)
predicting <- function(data) {
  fastest(function() timed(predict(large$value, data, interval = "prediction")), 2)
}
report(
  "predict() with intervals, 1,000,000 rows over 100,000",
  predicting(million) / predicting(data)
)
rm(million, large)

limited <- function(n, threads) {
  fastest(function() one_start(data, max_iterations = n, threads = threads))
}
iteration <- (limited(25, 1) - limited(5, 1)) / 20
report("One iteration at 100,000 rows on one thread, milliseconds", 1000 * iteration)
fit <- one_start(data, max_iterations = 25, threads = 1)$value
minimum <- levnet:::fit_minimum(fit)
report("Leverages, rank and leave-one-out, in iterations", fastest(function() {
  timed(levnet:::engine_leave_one_out(
    residuals(fit),
    levnet:::engine_tangent(minimum$problem, minimum)$leverages
  ))
}) / iteration)

# R's crossprod() calls the dsyrk of the BLAS that is preloaded.
openblas <- Sys.getenv("LEVNET_OPENBLAS")
if (nzchar(openblas)) {
  code <- "z <- matrix(runif(121e5), 1e5)
    options(matprod = 'blas')
    cat(min(replicate(8, system.time(crossprod(z))[[3]])))"
  seconds <- system2(
    file.path(R.home("bin"), "Rscript"), c("-e", shQuote(gsub("\n", ";", code))),
    stdout = TRUE, env = c(paste0("LD_PRELOAD=", shQuote(openblas)), "OPENBLAS_NUM_THREADS=1")
  )
  report("One iteration over OpenBLAS's dsyrk", iteration / as.numeric(seconds))
}

report("Two threads over one, one large start", limited(60, 1) / limited(60, 2))
small <- friedman(300)
many <- function(threads) {
  fastest(function() {
    set.seed(1)
    timed(levnet(y ~ ., small, size = 4, n_starts = 200, control = list(threads = threads)))
  })
}
report("Two threads over one, many small starts", many(1) / many(2))

# With one new row, an interval costs its refits and next to nothing else.
small_network <- one_start(data, size = 5, threads = 1)$value
for (method in c("cv+", "bootstrap")) {
  seconds <- vapply(list(data[1, ], data), function(new) {
    set.seed(1)
    timed(quietly(predict(small_network, new, interval = "prediction", method = method)))$seconds
  }, 0)
  report(paste("Five units,", method, "intervals: all the rows over one"), seconds[2] / seconds[1])
}

set.seed(1)
default <- timed(levnet(y ~ ., data))
converged <- one_start(data, size = default$value$size)
report(
  paste("Default fit of 100,000 rows, seconds; it chose size", default$value$size),
  default$seconds
)
grDevices::png(tempfile(), 700, 450)
types <- c("fit", "residuals", "leverage", "selection", "effects", "importance", "network")
drawing <- vapply(types, function(type) timed(plot(default$value, type))$seconds, numeric(1))
invisible(grDevices::dev.off())
report("The slowest figure of that fit, seconds", max(drawing))
report("The default fit over one converged start of its size", default$seconds / converged$seconds)
