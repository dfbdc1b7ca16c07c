# What each rule of the default search is worth: the test RMSE with the rule off over that with it
# on, so a ratio above 1 is the rule's gain. Arguments, in any order:
#   experiments, uci, simulated   the groups of sets; all by default
#   a rule's name                 only that rule; a+b switches both off together
#   seed=2, splits=3, replicates=10
#   cache=folder                  keeps the core's results between runs; empty it if src/ changes
source("bench/common.R")
source("tools/heuristics.R")
options(levnet.threads = 1)
levnet_namespace <- asNamespace("levnet")

# An edit for with_changes(), from a function that gets the original first.
wrap <- function(wrapper) {
  force(wrapper)
  function(original) {
    force(original)
    function(...) wrapper(original, ...)
  }
}

# How to switch each rule off. Some are single heuristics, and the others go further.
rules <- c(
  heuristics[c(
    "follow_leader", "relevance_handicap", "evidence_in_score", "ep_in_score", "committee_share",
    "typicality", "linear_kept", "undisputed_kept", "least_raise", "any_margin", "rival_margin",
    "most_rivals", "most_members", "margin_per_edf", "distinct_minima", "probes_beside_rows",
    "reinforcement", "least_gain"
  )],
  list(
    relevance = list(decay_strategies = wrap(function(f, ...) {
      sub("relevance", "evidence", f(...))
    })),
    shared_decay = list(decay_strategies = wrap(function(f, ...) {
      if (length(f(...)) > 1) "relevance" else f(...)
    })),
    raised_decay = list(raise_rate = 0, rough_raise_rate = 0),
    member_shares = list(member_shares = wrap(function(f, ...) NULL)),
    restraint = list(learn_restraint = wrap(function(f, ...) NULL)),
    second_layer = list(depth_need = Inf),
    surfaces = list(search_surfaces = wrap(function(f, pool, ...) pool)),
    scouting = list(may_scout = wrap(function(f, ...) FALSE)),
    patience = list(patience = 1, scouting_patience = 1)
  )
)

arguments <- commandArgs(trailingOnly = TRUE)
setting <- function(name, default) {
  c(sub("^[^=]*=", "", arguments[startsWith(arguments, paste0(name, "="))]), default)[1]
}

# The variants of one fold share their random numbers, and so most of their work in the core. Each
# is charged the CPU time that its work took when it was first done.
memory <- new.env()
remembered <- function(key, expr) {
  key <- rlang::hash(key)
  if (is.null(memory$results[[key]])) {
    seconds <- sum(system.time(value <- expr, gcFirst = FALSE)[1:2])
    memory$results[[key]] <- list(value = value, seconds = seconds)
  }
  memory$seconds <- memory$seconds + memory$results[[key]]$seconds
  memory$results[[key]]$value
}

memoised <- list(
  engine_descend = function(f, problem, predictor, starts, penalties, report = NULL) {
    task <- rlang::hash(list(problem$training, problem$solver, predictor))
    penalties <- rep_len(penalties, ncol(starts))
    do.call(Map, c(c, lapply(seq_along(penalties), function(k) {
      start <- starts[, k, drop = FALSE]
      remembered(list(task, start, penalties[k]), f(problem, predictor, start, penalties[k]))
    })))
  },
  engine_polish = function(f, problem, predictor, theta, penalty, max_iterations, report = NULL) {
    remembered(
      list(problem$training, problem$solver, predictor, theta, penalty, max_iterations),
      f(problem, predictor, theta, penalty, max_iterations)
    )
  },
  engine_tangent = function(f, problem, ...) {
    key <- rlang::hash(list(problem$training, ...))
    if (is.null(memory$tangents[[key]])) {
      memory$tangents[[key]] <- f(problem, ...)
    }
    memory$tangents[[key]]
  }
)

# A set is a list of folds, each with its `train` and `test` rows. Where `y` in the test rows is the
# truth itself, `noise` is the variance to add to the error.
real_set <- function(folder, name, test_rows) {
  data <- reference_csv(folder, paste0(name, ".csv"))
  names(data)[ncol(data)] <- "y"
  data[] <- lapply(data, function(column) if (is.character(column)) factor(column) else column)
  lapply(test_rows, function(rows) list(train = data[-rows, ], test = data[rows, ], noise = 0))
}

groups <- list(
  experiments = function() {
    folds <- reference_csv("experiments", "folds.csv")
    sapply(reference_csv("experiments", "problems.csv")$name, simplify = FALSE, function(name) {
      real_set("experiments", name, with(folds[folds$name == name, ], split(row, fold)))
    })
  },
  uci = function() {
    sapply(reference_csv("uci", "problems.csv")$name, simplify = FALSE, function(name) {
      splits <- reference_csv("uci", paste0(name, "-test-rows.csv"))
      real_set("uci", name, split(splits$row, splits$split)[seq_len(setting("splits", 3))])
    })
  },
  simulated = function() {
    coverage <- new.env()
    for (line in parse("bench/coverage.R")) {
      if (all.names(line)[2] %in% c("inputs", "teacher", "problems")) eval(line, coverage)
    }
    lapply(coverage$problems, function(problem) {
      lapply(seq_len(setting("replicates", 10)), function(replicate) {
        set.seed(replicate)
        train <- problem$inputs(problem$n)
        train$y <- problem$mean(train) + rnorm(problem$n, 0, problem$sd)
        test <- problem$inputs(500)
        list(train = train, test = cbind(test, y = problem$mean(test)), noise = problem$sd^2)
      })
    })
  }
)

# A column for each variant: the mean squared errors, and the core's CPU time.
fold_scores <- function(fold, seed, variants) {
  folder <- setting("cache", NA)
  file <- file.path(folder, paste0(rlang::hash(list(fold$train, seed)), ".rds"))
  stored <- if (!is.na(folder) && file.exists(file)) readRDS(file)
  memory$results <- list2env(as.list(stored))
  memory$tangents <- new.env()
  error <- function(fit) mean((fold$test$y - predict(fit, fold$test))^2) + fold$noise
  scores <- vapply(variants, FUN.VALUE = numeric(3), function(changes) {
    memory$seconds <- 0
    set.seed(seed)
    quietly(with_changes(c(lapply(memoised, wrap), changes), {
      fit <- levnet(y ~ ., fold$train, control = list(refits = 0))
      c(levnet = error(fit), committee = error(committee(fit)), seconds = memory$seconds)
    }))
  })
  if (!is.na(folder)) {
    dir.create(folder, showWarnings = FALSE)
    saveRDS(as.list(memory$results), file, compress = FALSE)
  }
  scores
}

# The ratios of one set, a column for each variant.
set_ratios <- function(folds, name, variants) {
  message(name)
  seeds <- 1000 * as.integer(setting("seed", 1)) + seq_along(folds)
  totals <- Reduce(`+`, Map(fold_scores, folds, seeds, list(c(list(on = list()), variants))))
  (totals[, -1, drop = FALSE] / totals[, "on"])^c(0.5, 0.5, 1)
}

# `ratios` has a row for each variant and a column for each set. The worst set suffers most without
# the rule.
across_sets <- function(ratios) {
  data.frame(
    ratio = sprintf("%.4f", apply(ratios, 1, geometric_mean)),
    se = sprintf("%.4f", apply(log(ratios), 1, sd) / sqrt(ncol(ratios))),
    worst = sprintf("%.3f %s", apply(ratios, 1, max), colnames(ratios)[max.col(ratios, "first")])
  )
}

known <- c(names(levnet_namespace$policy), names(levnet_namespace))
stopifnot(!anyNA(names(rules)), unlist(lapply(rules, names)) %in% known)
asked <- setdiff(grep("=", arguments, value = TRUE, invert = TRUE), names(groups))
or_all <- function(chosen, all) if (length(chosen) > 0) chosen else all
variants <- sapply(or_all(asked, names(rules)), simplify = FALSE, function(name) {
  parts <- strsplit(name, "+", fixed = TRUE)[[1]]
  if (!all(parts %in% names(rules))) {
    stop("The rules are ", toString(names(rules)), ".", call. = FALSE)
  }
  do.call(c, unname(rules[parts]))
})

for (group in or_all(intersect(names(groups), arguments), names(groups))) {
  sets <- groups[[group]]()
  results <- Map(set_ratios, sets, names(sets), list(variants))
  ratios <- function(what) do.call(cbind, lapply(results, function(set) set[what, ]))
  # The simulated problems are too unlike one another to average.
  describe <- if (group == "simulated") function(x) formatC(x, 3, format = "f") else across_sets
  show_table(paste("Rule off over rule on:", group), data.frame(
    rule = names(variants), levnet = describe(ratios("levnet")),
    committee = describe(ratios("committee")),
    cpu = sprintf("%.2f", apply(ratios("seconds"), 1, geometric_mean))
  ))
}
