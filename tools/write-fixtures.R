# Saves small fits in the current format, with their answers, for every later version to read.
# Run it once when format_version goes up.
source("tools/dependencies.R")
install_levnet(any_version("MASS"))
library(levnet)

set.seed(1)
gaps <- transform(mtcars, hp = replace(hp, 3, NA), cyl = factor(cyl))
cases <- list(
  list(fit = levnet(accel ~ times, MASS::mcycle, size = 0:3), newdata = MASS::mcycle[c(9, 60), ]),
  list(
    fit = levnet(
      mpg ~ poly(wt, 2) + hp + cyl, gaps,
      size = 1, decay = 0.1, skip = TRUE, offset = am, na.action = na.exclude
    ),
    newdata = gaps[1:4, ]
  ),
  list(fit = levnet(mpg ~ wt * cyl, gaps, size = 0), newdata = gaps[1:4, ]),
  list(
    fit = levnls(rate ~ top[state] * conc / (half + conc), Puromycin, lower = 0, n_starts = 3),
    newdata = Puromycin[c(1, 20), ]
  )
)
cases <- lapply(cases, function(case) {
  c(case, list(
    prediction = predict(case$fit, case$newdata, interval = "prediction"),
    hatvalues = hatvalues(case$fit), loo_rmse = virtual_loo(case$fit)$rmse
  ))
})

file <- sprintf("tests/testthat/fixtures/format-%d.rds", cases[[1]]$fit$format_version)
if (file.exists(file)) {
  stop(file, " exists, and a released fixture never changes.", call. = FALSE)
}
saveRDS(cases, file, compress = "xz")
