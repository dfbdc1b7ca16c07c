# Whether the rows can show the dependence that was declared.

# Among crossed groupings, all but the largest have their effects solved together.
most_crossed_levels <- 500

check_dependence <- function(setup) {
  likelihood <- likelihood_of(setup)
  rows <- weighted_rows(setup)
  levels <- lapply(groupings(setup), function(grouping) grouping$level[rows])
  for (name in names(levels)) {
    check_grouping(levels[[name]], name, estimates_noise(likelihood))
  }
  check_crossing(levels)
  # Inputs have had their say.
  for (name in setdiff(names(setup[["clusters"]]), c(input_names(setup), ".sample"))) {
    warn_untidy_labels(setup$clusters[[name]], name)
  }
  if (is_serial(setup) && !likelihood$plain) {
    levnet_abort("unsupported", c(
      "{.arg serial} needs Gaussian noise of unknown size: no {.arg family} or {.arg known_sd}.",
      i = "Transform the response, or give periods of time as {.arg groups}."
    ))
  }
  if (is_serial(setup) && sum(is.finite(serial_levels(setup)$gaps)) < thresholds$least_df) {
    levnet_abort("dependence", c(
      "{.arg serial} needs rows that follow each other, and hardly any of these do.",
      i = "Times must differ{if (is_grouped(setup)) ' within a group' else ''}."
    ))
  }
}

estimates_noise <- function(likelihood) {
  is.null(likelihood$dispersion) || !is.null(likelihood$nuisance)
}

check_grouping <- function(levels, name, unknown_noise) {
  if (all(levels == levels[1])) {
    levnet_abort("dependence", c(
      "All the rows are in one group of {.var {name}}, so nothing shows how groups differ.",
      i = "Leave it out of {.arg groups}."
    ))
  }
  if (unknown_noise && !anyDuplicated(levels)) {
    levnet_abort("dependence", c(
      "Each row is a group of {.var {name}} by itself, so its effect cannot be told from noise.",
      i = "Leave it out of {.arg groups}."
    ))
  }
}

check_crossing <- function(levels) {
  counts <- vapply(levels, function(own) length(unique(own)), 0)
  pairs <- which(upper.tri(diag(length(levels))), arr.ind = TRUE)
  for (pair in asplit(pairs, 1)) {
    names <- names(levels)[pair]
    cells <- length(unique(complex(real = levels[[pair[1]]], imaginary = levels[[pair[2]]])))
    if (all(counts[pair] == cells)) {
      levnet_abort("dependence", c(
        "{.var {names}} make the same groups, so their variances cannot be told apart.",
        i = "Leave one out of {.arg groups}."
      ))
    }
    if (cells > max(counts[pair]) && min(counts[pair]) > most_crossed_levels) {
      levnet_abort("too_large", "{.var {names}} are crossed, and only one of two crossed groupings
        may have more than {most_crossed_levels} groups.")
    }
  }
}

# A factor among the inputs that has a level for each group would take all the offsets.
check_free_offsets <- function(setup) {
  factors <- Filter(is_categorical, .subset(setup$model, attr(setup$terms, "term.labels")))
  all <- groupings(setup)
  for (name in names(all)) {
    taking <- Filter(function(x) all(all[[name]]$level == all[[name]]$level[match(x, x)]), factors)
    if (length(taking) > 0) {
      levnet_abort("dependence", c(
        "The input {.var {names(taking)[1]}} already gives each group of {.var {name}} its own
         level.",
        i = "Leave it out of the formula, or {.var {name}} out of {.arg groups}."
      ))
    }
  }
}
