# Saves a small fit of every kind in the current format, with its answers to the questions in
# helper-answers.R, for every later version to read. Run it when format_version goes up, or when a
# kind is added: it writes a new file with the kinds that this format has none of.
# An argument names a library that holds the levnet to use, in place of a build of the checkout.
source("tools/dependencies.R")
source("tests/testthat/helper-answers.R")
given <- commandArgs(trailingOnly = TRUE)
needed <- declared_packages("Suggests")[c("withr", names(adapter_questions))]
if (length(given) == 0) install_levnet(needed) else require_packages(needed)
library(levnet, lib.loc = if (length(given) == 0) project_library() else given[1])

set.seed(1)
n <- 40
rows <- data.frame(
  x = round(runif(n, 0.1, 4), 2), z = round(runif(n), 2), g = factor(rep_len(c("a", "b"), n)),
  w = rep_len(c(1, 2, 0.5), n), exposure = rep_len(2:5, n)
)
rows <- within(rows, {
  y <- round(tanh(2 * (x - 2)) + 0.5 * z + 0.3 * (g == "b") + rnorm(n, 0, 0.1), 3)
  uneven <- round(tanh(2 * (x - 2)) + rnorm(n, 0, 0.03 + 0.08 * x), 3)
  rate <- round(ifelse(g == "a", 2, 3) * x / (0.7 + x) + rnorm(n, 0, 0.1), 3)
  outcome <- factor(rbinom(n, 1, plogis(2 * tanh(2 * (x - 2)))), labels = c("no", "yes"))
  hits <- rbinom(n, 12, plogis(2 * tanh(2 * (x - 2))))
  count <- rpois(n, exposure * exp(1 + tanh(2 * (x - 2))))
  grade <- cut(y + rnorm(n, 0, 0.6), c(-Inf, -0.2, 0.9, Inf), c("low", "middle", "high"))
  patchy <- replace(z, c(3, 25), NA)
  w0 <- replace(w, 7, 0)
  hill <- round(exp(-(x - 2)^2 - 6 * (z - 0.5)^2) + rnorm(n, 0, 0.02), 3)
  dome <- round(x - 0.3 * x^2 - 2 * z^2 + x * z + rnorm(n, 0, 0.1), 3)
})
rows <- within(rows, {
  clumped <- rnbinom(n, 3, mu = exp(2 + tanh(2 * (x - 2))))
  wild <- replace(y, c(4, 19), c(6, -5))
  often <- rep_len(c(1, 3, 0, 2), n)
})
rows <- within(rows, {
  fading <- round((4.05 - x) * exp(rnorm(n, 0, 0.2)), 3)
  relative <- round(3 * x / (0.7 + x) * (1 + rnorm(n, 0, 0.03 * x^2)), 3)
  batch <- rep_len(c(10, 20, 30), n)
})
rows <- within(rows, {
  lot <- rep(1:8, each = 5)
  lotted <- round(rate * rnorm(8, 1, 0.2)[lot], 3)
  drifting <- round(x + sin(seq_len(n) / 3) + rnorm(n, 0, 0.1), 3)
  hour <- seq_len(n)
  reading <- ifelse(rate < 1.4, "<1.4", rate)
  tool <- gl(12, 1, n, LETTERS[1:12])
})
saturation <- function(x, top, half) top * x / (half + x)

kinds <- alist(
  default = levnet(y ~ x + z + g, rows),
  committee = committee(levnet(y ~ x + z, rows, size = 1:2, n_starts = 4)),
  committee_of_3 = committee(levnet(y ~ x + z, rows, size = 1:3, n_starts = 3), 3),
  committee_binomial = committee(levnet(outcome ~ x + z, rows, size = 1:2, n_starts = 3)),
  committee_multinomial = committee(levnet(grade ~ x + z, rows, size = 1:2, n_starts = 3), 2),
  binomial = levnet(outcome ~ x + z, rows, size = 1, n_starts = 3),
  binomial_trials = levnet(
    cbind(hits, 12 - hits) ~ x, rows, size = 0:1, family = binomial(), n_starts = 3
  ),
  poisson_offset = levnet(
    count ~ x + offset(log(exposure)), rows, size = 0:1, family = poisson(), n_starts = 3
  ),
  multinomial = levnet(grade ~ x + z, rows, size = 1, n_starts = 3),
  noise = levnet(uneven ~ x, rows, size = 0:1, noise = ~x, n_starts = 3),
  early_stop = levnet(y ~ x + z, rows, size = 2, early_stop = 0.25, n_starts = 3),
  smoothness = levnet(y ~ x + z, rows, size = 1, smoothness = 0.01, n_starts = 3),
  zero_weight = levnet(y ~ x + z, rows, size = 1, decay = 0, weights = w0, n_starts = 3),
  relevance = levnet(y ~ x + z + w, rows, size = 1, decay = "relevance", n_starts = 3),
  aliased = levnet(y ~ x + I(2 * x) + g, rows, size = 0),
  na_exclude = levnet(
    y ~ x + patchy, rows, size = 1, decay = 0.1, skip = TRUE, na.action = na.exclude, n_starts = 3
  ),
  imputed = levnet(y ~ x + patchy + g, rows, size = 1, na.action = na_impute, n_starts = 3),
  wide = levnet(y ~ I(sin(outer(x + z, 1:20 / 4))), rows, size = 0:1, n_starts = 2),
  two_layers = levnet(y ~ x + z, rows, size = list(2:3), n_starts = 3),
  committee_monotone = committee(
    levnet(y ~ x + z, rows, size = list(0, 2, 2:1), n_starts = 2, monotone = c(x = 1, z = 1))
  ),
  use_candidate = use_candidate(levnet(y ~ x + z, rows, size = 1:2, n_starts = 3), 4),
  select_k_fold = levnet(y ~ x + z, rows, size = 0:1, select = k_fold(3), n_starts = 3),
  quadratic = levnet(y ~ x + z + g, rows, size = 0, degree = 2),
  units_over_quadratic = levnet(y ~ x + z, rows, size = 1, degree = 2, n_starts = 3),
  peak = levnet(hill ~ x + z, rows),
  chosen_surface = levnet(dome ~ x + z, rows),
  committee_of_forms = committee(levnet(dome ~ x + z, rows[1:26, ])),
  levnls = levnls(rate ~ top * x / (half + x), rows, list(top = 2, half = 1)),
  levnls_indexed = levnls(
    rate ~ top[g] * x / (half + x), rows, lower = 0, upper = c(half = 0.6), n_starts = 3
  ),
  levnls_weighted = levnls(rate ~ top * x / (half + x), rows, list(top = 2, half = 1), weights = w),
  levnls_self_starting = levnls(rate ~ SSmicmen(x, top, half), rows),
  levnls_function = levnls(rate ~ saturation(x, top, half), rows, list(top = 2, half = 1)),
  gamma = levnet(rate ~ x + z, rows, size = 1, family = Gamma("log"), n_starts = 3),
  power_link = levnet(rate ~ x, rows, size = 0, family = quasi(power(1 / 3), "mu")),
  probit = levnet(outcome ~ x, rows, size = 0, family = binomial("probit")),
  negbin = levnet(clumped ~ x, rows, size = 0:1, family = "negbin", n_starts = 3),
  committee_student = committee(levnet(wild ~ x, rows, 1:2, family = "student", n_starts = 3)),
  known_sd = levnet(y ~ x + z, rows, size = 1, known_sd = w / 5, n_starts = 3),
  frequencies = levnet(outcome ~ x, rows, size = 0, frequencies = often),
  levnls_quasibinomial = levnls(
    cbind(hits, 12 - hits) ~ plogis(a + b * x), rows, list(a = 0, b = 0), family = quasibinomial()
  ),
  levnls_noise = levnls(rate ~ SSmicmen(x, top, half), rows, noise = ~.fitted),
  levnls_fixed = levnls(rate ~ low + top * x / (half + x), rows, fixed = c(low = 0)),
  levnls_rival = levnls(rate ~ a * (exp(-b * x) - exp(-c * x)) / (c - b) * c, rows),
  levnls_groups = levnls(rate ~ top * x / (half + x), rows, by = ~g),
  levnls_groups_in_turn = levnls(rate ~ top * x / (half * mean(x) + x), rows, by = ~g),
  levnls_groups_known_sd = levnls(rate ~ top * x / (half + x), rows, known_sd = w / 5, by = ~g),
  levnls_uneven = levnls(relative ~ top * x / (half + x), rows),
  levnls_labelled = levnls(rate ~ top[batch] * x / (half + x), rows),
  levnls_twins = levnls(y ~ low + (top - low) / (1 + (half / x)^power), rows),
  levnls_states = levnls(
    rate ~ s, rows, states = differential(s ~ (top + b * z - s) / half, time = "hour", runs = "g")
  ),
  levnls_cells = levnls(cbind(rate, patchy) ~ cbind(top * x / (half + x), half), rows),
  levnls_doses = levnls(cbind(rate, fading) ~ cbind(f * m, p), rows, states = differential(
    p ~ -k * p, m ~ k * p, time = "x", events = data.frame(time = 0, state = "p", amount = 4)
  )),
  censored = levnet(survival::Surv(pmin(y, 1), y < 1) ~ x + z, rows, size = 0:1, n_starts = 3),
  levnls_censored_text = levnls(log(reading) ~ log(top * x / (half + x)), rows, family = "student"),
  ordinal = levnet(grade ~ x + z, rows, size = 1, family = "ordinal", n_starts = 3),
  committee_ordinal = committee(levnet(grade ~ x, rows, 1:2, family = "ordinal", n_starts = 3)),
  levnls_ordinal = levnls(grade ~ a + b * x, rows, family = "ordinal"),
  floor = levnet(fading ~ x, rows),
  excess = levnet(y ~ x + z, rows, known_sd = 0.01),
  weights_expression = levnet(y ~ x + z, rows, size = 1, weights = w / mean(w), n_starts = 3),
  grouped = levnet(lotted ~ x, rows, size = 0:1, n_starts = 3, groups = ~lot),
  committee_grouped = committee(levnet(outcome ~ x, rows, size = 1, n_starts = 3, groups = ~lot)),
  serial = levnet(drifting ~ x, rows, size = 0, serial = ~hour),
  adopted = levnet(drifting ~ x, rows, size = 0:1, n_starts = 3),
  found = levnet(drifting ~ x, rows, size = 0),
  levnls_mixed = levnls(lotted ~ top * x / (half + x), rows, groups = ~lot),
  shrunk = levnet(y ~ x + tool, rows),
  dynamic = levdyn(drifting ~ x + g, rows, list(x = 0, g = 0), time = ~hour, size = 1),
  dynamic_linear = levdyn(drifting ~ x, rows, size = 0, horizon = 2),
  dynamic_series = levdyn(patchy ~ 1, rows, groups = ~ lot > 4),
  dynamic_committee = committee(levdyn(drifting ~ x, rows, list(x = 0), size = 1:2), 4),
  responses = levnet(cbind(y, rate) ~ x + z, rows, size = 0:1, n_starts = 3),
  committee_of_responses = committee(levnet(cbind(y, rate) ~ x, rows, size = 1, n_starts = 3)),
  selection_scheme = select_model(
    list(line = lm(y ~ x, rows), network = levnet(y ~ x, rows, size = 1, n_starts = 3)), k_fold(3)
  ),
  selection_classes = select_model(
    list(
      unrelated = levnet(outcome ~ z, rows, size = 0),
      network = levnet(outcome ~ x, rows, size = 1, n_starts = 3)
    ),
    k_fold(3), loss = "misclassification"
  ),
  selection_criterion = select_model(
    list(line = levnet(y ~ x, rows, size = 0), network = levnet(y ~ x, rows, 1, n_starts = 3)),
    "bic"
  )
)

# A question that fails has no stored answer. Read the list: each should be a deliberate refusal.
answer_all <- function(questions, case, kind) {
  answers <- Map(names(questions), questions, f = function(name, question) {
    tryCatch(plain_answer(ask(question, case)), error = function(error) {
      reason <- sub("\n.*", "", conditionMessage(error))
      message(sprintf("%s, %s: [%s] %s", kind, name, class(error)[1], reason))
    })
  })
  Filter(Negate(is.null), answers)
}

format <- levnet(y ~ x, rows, size = 0)$format_version
written <- Sys.glob(sprintf("tests/testthat/fixtures/format-%d-kinds*.rds", format))
kinds[unlist(lapply(written, function(file) names(readRDS(file))))] <- NULL
if (length(kinds) == 0) {
  stop("Every kind has its fixture, and a fixture never changes.", call. = FALSE)
}

cases <- Map(names(kinds), kinds, f = function(kind, call) {
  set.seed(1)
  case <- list(fit = eval(call, globalenv()), rows = rows, new = rows[c(1, 2, 10), ])
  case$answers <- answer_all(questions_for(case$fit), case, kind)
  if (identical(questions_for(case$fit), fit_questions)) {
    case$adapters <- lapply(adapter_questions, answer_all, case, kind)
  }
  case
})

suffix <- if (length(written) > 0) paste0("-", length(written) + 1) else ""
file <- sprintf("tests/testthat/fixtures/format-%d-kinds%s.rds", format, suffix)
saveRDS(cases, file, compress = "xz")
