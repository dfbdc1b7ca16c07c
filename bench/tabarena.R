# TabArena's eight small sets, on the one split for which figures are published.
source("bench/common.R")
options(levnet.threads = 1)

records <- reference_csv("tabarena", "records.csv")
peers <- c(
  `TabPFN 2` = "TABPFNV2_GPU (default)", `TabPFN 2.6` = "TABPFN-V2.6 (default)",
  CatBoost = "CAT (default)", linear = "LR (default)"
)

# Lower is better.
test_score <- function(fit, test, metric) {
  predicted <- quietly(predict(fit, test))
  if (metric == "rmse") {
    return(rmse(test$y - predicted))
  }
  if (metric == "1-auc") {
    second <- as.integer(test$y) == 2
    return(1 - (mean(rank(predicted)[second]) - (sum(second) + 1) / 2) / sum(!second))
  }
  -mean(log(predicted[cbind(seq_along(test$y), as.integer(test$y))]))
}

show_table("Split 1, over three seeds", lapply(unique(records$name), function(name) {
  published <- records[records$name == name, ]
  metric <- published$metric[1]
  rows <- reference_csv("tabarena", paste0(name, ".csv"))
  if (metric != "rmse") {
    rows$y <- factor(rows$y)
  }
  splits <- reference_csv("tabarena", paste0(name, "-test-rows.csv"))
  tested <- splits$row[splits$split == 1]
  scores <- colMeans(replicated(3, function() {
    fit <- timed(levnet(y ~ ., rows[-tested, ]))
    c(
      levnet = test_score(fit$value, rows[tested, ], metric),
      committee = test_score(committee(fit$value), rows[tested, ], metric), seconds = fit$seconds
    )
  }))
  others <- setNames(published$value[match(peers, published$method)], names(peers))
  data.frame(name, metric, t(c(scores, others, best = min(published$value))), check.names = FALSE)
}))
