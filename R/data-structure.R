# The ways in which rows may belong together, as far as their inputs and their order show.

structure_rules <- list(
  least_rows = 30, # with fewer, no dependence is plain enough to act on
  least_groups = 8, # and fewer values of an input are its levels, which a model can follow
  most_group_share = 0.8, # of the rows: with more groups, too few rows have a fellow
  most_columns = 50, # are looked at
  copy_gap = 4, # near-copies are this many times nearer to each other than to any other row
  sorted_share = 0.85 # of a column's steps go one way, if it was sorted or runs through a grid
)

# Whether the `codes` make groups that could show an effect.
may_be_groups <- function(codes, least = structure_rules$least_groups) {
  count <- sum(!duplicated(codes))
  count >= least && count <= structure_rules$most_group_share * length(codes)
}

plain_columns <- function(table) {
  usable <- Filter(x = as.list(table), function(x) {
    known <- is.numeric(x) || is_categorical(x) || is_time(x)
    known && is.atomic(x) && is.null(dim(x)) && !anyNA(x) && !inherits(x, "integer64")
  })
  evenly(usable, structure_rules$most_columns)
}

# The groups of rows that share the values of some `inputs`: those that one input decides, or all
# but one. Each has its `variables` and `codes`, and is `telling` if several of them are the group's
# own, as a lot's purity and moisture are.
shared_inputs <- function(inputs) {
  inputs <- plain_columns(inputs)
  codes <- lapply(inputs, function(x) match(x, x))
  counts <- vapply(codes, function(own) sum(own == seq_along(own)), 0)
  constant_in <- function(groups) names(Filter(function(own) all(own == own[groups]), codes))
  partitions <- codes[counts > 1 & !vapply(inputs, is_categorical, NA)]
  repeating <- codes[counts <= structure_rules$most_group_share * length(codes[[1]])]
  if (length(repeating) >= max(length(codes) - 1, 2)) {
    # Sums of large whole numbers are exact, and tell combinations apart.
    phases <- seq_along(codes) / length(codes)
    hashes <- Map(function(own, phase) round(1e12 * sin(own + phase)), codes, phases)
    total <- Reduce(`+`, hashes)
    partitions <- c(partitions, lapply(hashes, function(own) match(total - own, total - own)))
  }
  # A value that many of the rows have is a regime, such as a process that is off.
  are_lots <- function(own) may_be_groups(own) && max(tabulate(own)) <= length(own) / 4
  found <- lapply(unique(unname(Filter(are_lots, partitions))), function(groups) {
    variables <- constant_in(groups)
    many <- counts[variables] >= sum(!duplicated(groups)) / 2
    list(variables = variables, codes = groups, telling = sum(many) > 1)
  })
  Filter(function(own) !is_grid(inputs[own$variables], own$codes), found)
}

# Whether the groups are most of the cells of a grid, whose lines are few or evenly spaced.
is_grid <- function(inputs, codes) {
  lines <- lapply(inputs, function(x) sort(unique(xtfrm(x))))
  is_even <- function(values) {
    steps <- list(diff(values), diff(log(values[values > 0])))
    any(vapply(steps, function(own) length(unique(signif(own, 2))) <= length(values) / 2, NA))
  }
  regular <- lengths(lines) < structure_rules$least_groups | vapply(lines, is_even, NA)
  all(regular) && prod(lengths(lines)) <= 2 * sum(!duplicated(codes))
}

# A code for each row of the inputs `x`, shared by near-copies, as repeated scans of one sample
# are. NULL unless single linkage shows a clear gap above them.
near_copies <- function(x) {
  z <- t(unname(x[, evenly(seq_len(ncol(x)), structure_rules$most_columns), drop = FALSE]))
  z <- z - rowMeans(z)
  z <- t(z / sqrt(rowSums(z^2) / (nrow(x) - 1)))
  z <- z[, !is.na(colSums(z)), drop = FALSE]
  tree <- engine_spanning_order(cbind(0, z))
  heights <- sort.int(tree$edge, method = "quick")[-nrow(x)]
  left <- nrow(x) - seq_along(heights)
  gaps <- which(
    c(heights[-1], 0) > structure_rules$copy_gap * heights & heights > 0 &
      left >= structure_rules$least_groups & left <= structure_rules$most_group_share * nrow(x)
  )
  if (length(gaps) == 0) {
    return(NULL)
  }
  # A chain of small steps along one input is a sweep. Wide data may have columns of pure noise.
  runs <- cumsum(tree$edge[order(tree$place)] > heights[max(gaps)])[tree$place]
  copies <- match(runs, unique(runs))
  shares <- apply(z, 2, function(own) var(own - ave(own, copies)))
  typical <- if (ncol(x) > structure_rules$most_columns) median(shares) else max(shares)
  if (typical < copy_rules$copy_variance) copies
}

# The names of the columns by which the rows may have been sorted.
sorting_columns <- function(table) {
  names(Filter(x = plain_columns(table), function(x) {
    steps <- sign(diff(xtfrm(x)))
    ways <- c(sum(steps > 0), sum(steps < 0))
    in_blocks <- is_categorical(x) && sum(ways) < length(unique(x))
    sum(ways) > 0 && (in_blocks || max(ways) >= structure_rules$sorted_share * sum(ways))
  }))
}

# Correlations of `residuals` come with the `z` of a test against none.

# Within the groups of those `codes`, by the analysis of variance.
group_correlation <- function(residuals, codes) {
  sizes <- c(rowsum(rep(1, length(codes)), codes))
  residuals <- residuals - mean(residuals)
  between <- sum(rowsum(residuals, codes)^2 / sizes)
  df <- c(length(sizes) - 1, length(codes) - length(sizes))
  ratio <- between / df[1] / (max(sum(residuals^2) - between, 0) / df[2])
  chance <- pf(ratio, df[1], df[2], lower.tail = FALSE, log.p = TRUE)
  c(correlation = 1 - mean(sizes) / (ratio - 1 + mean(sizes)), z = -qnorm(chance, log.p = TRUE))
}

# Between successive rows.
order_correlation <- function(residuals) {
  residuals <- residuals - mean(residuals)
  correlation <- sum(residuals[-1] * residuals[-length(residuals)]) / sum(residuals^2)
  c(correlation = correlation, z = correlation * sqrt(length(residuals)))
}

# The near-copies of the rows that carry weight, numbered from 1. NULL if none were found.
copy_groups <- function(setup) {
  copies <- setup[["copies"]][weighted_rows(setup)]
  if (!is.null(copies)) match(copies, unique(copies))
}
