# Groups of format 2 were a list of their numbers. Its `batch` held their `fits` or, where the core
# had fitted them all at once, the rows and the minima from which to assemble each.

upgrade_groups <- function(x) {
  batch <- attr(x, "batch")
  if (!identical(batch$format_version, 2L)) {
    return(x)
  }
  unless_damaged({
    numbers <- unlist(unclass(x), use.names = FALSE)
    batch$owner <- rep(seq_along(batch$counts), batch$counts)
    rows <- split(seq_along(batch$owner), batch$owner)
    fits <- vector("list", length(rows))
    for (k in numbers[!startsWith(batch$status[numbers], "failed")]) {
      fit <- batch[["fits"]][[k]] %||% assemble_group_2(batch, k, rows[[k]])
      fits[[k]] <- place_group(upgrade_fit(fit), batch, k, rows[[k]])
    }
    subset_groups(new_groups(fits, batch, batch$status, padded = FALSE), numbers)
  })
}

assemble_group_2 <- function(batch, k, rows) {
  specification <- batch$specification
  specification$start <- utils::relist(unname(batch$coefficients[k, ]), batch$skeleton)
  specification$n_starts <- 1L
  data <- group_table(batch, rows)
  setup <- set_up(specification, batch$formula, data, batch$extras, batch$na_action)
  setup$estimates <- if (!anyNA(batch$rivals[, k])) batch$rivals[, k]
  fit <- fit_setup(setup)
  fit$specification[c("start", "n_starts")] <- batch$specification[c("start", "n_starts")]
  fit$iterations <- fit$iterations + batch$iterations[k]
  fit
}
