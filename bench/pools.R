# suggest_points(goal = ) on real experiments: the share of a pool's best twentieth that 50 runs
# find, in batches of 4 after 10 random rows. The arguments are the number of seeds, and
# "others" for eight more pools.
source("bench/common.R")
source("bench/design-peers.R")
options(levnet.threads = 1)
seeds <- seq_len(as.integer(c(commandArgs(TRUE), 20)[1]))
goals <- c(
  `crossed-barrel` = "max", p3ht = "max", suzuki = "max", fullerenes = "max", hplc = "max",
  agnp = "min", `photo-wf3` = "min", `colors-bob` = "min"
)
if ("others" %in% commandArgs(TRUE)) {
  goals <- c(
    alkox = "max", autoam = "max", `qsar-fish` = "max", `real-estate` = "max", `colors-n9` = "min",
    `photo-pce10` = "min", perovskite = "min", airfoil = "min"
  )
}

fitted_to <- function(runs) suppressMessages(quietly(levnet(y ~ ., runs)))

# Each rule gives the positions of four rows of `rest`.
rules <- list(
  levnet = function(runs, rest, goal) {
    match(rownames(suggest_points(fitted_to(runs), rest, 4, goal)), rownames(rest))
  },
  process = function(runs, rest, goal) {
    runs$y <- if (goal == "max") runs$y else -runs$y
    expected_improvers(runs, rest, 4)
  },
  chance = function(runs, rest, goal) sample(nrow(rest), 4)
)

found <- function(seed, pool, goal, rule) {
  set.seed(seed)
  seen <- sample(nrow(pool), 10)
  while (length(seen) < 50) {
    rest <- setdiff(seq_len(nrow(pool)), seen)
    seen <- c(seen, rest[rule(pool[seen, ], pool[rest, names(pool) != "y"], goal)])
  }
  best <- order(pool$y, decreasing = goal == "max")[seq_len(ceiling(nrow(pool) / 20))]
  mean(best %in% seen)
}

table <- show_table("Per cent of the best twentieth found", Map(function(name, goal) {
  pool <- aggregate(y ~ ., reference_csv("experiments", paste0(name, ".csv")), mean)
  shares <- lapply(rules, function(rule) {
    100 * mean(unlist(parallel::mclapply(seeds, found, pool, goal, rule, mc.cores = 2)))
  })
  data.frame(pool = name, rows = nrow(pool), shares)
}, names(goals), goals))
print(round(colMeans(table[names(rules)]), 1))
