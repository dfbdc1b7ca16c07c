# Weights say how precise a row is. A table's counts belong in `frequencies`: given as weights,
# they make leaving a row out leave out all that it stands for.

# Whole-number weights, other than the trials behind a proportion.
may_be_counts <- function(weights, response, family) {
  proportions <- endsWith(family, "binomial") && is.numeric(response) &&
    any(response > 0 & response < 1)
  are_counts(weights, 0) && length(unique(weights[weights > 0])) > 1 && !proportions
}

counts_note <- paste(
  "The weights are whole numbers. If they count identical rows, give them to levnet() or levnls()",
  "as `frequencies`: as weights, each row is one observation and is left out whole, so the error",
  "on new data and the choice of model are wrong."
)

# Means of replicates have whole-number weights too, but unlike a table's responses they are seldom
# whole numbers themselves, and seldom repeat.
note_counts <- function(weights, response, family) {
  tabular <- function() {
    !is.numeric(response) || all(response == round(response)) ||
      NROW(unique(response)) <= NROW(response) / 2
  }
  if (may_be_counts(weights, response, family) && tabular()) {
    levnet_inform("counts", counts_note)
  }
}

# For a fit of any kind that keeps its model frame.
note_frame_counts <- function(fit) {
  frame <- fit[["model"]]
  if ("(weights)" %in% names(frame) && is.data.frame(frame) && !knows_weights(fit)) {
    note_counts(frame[["(weights)"]], frame[[1]], fit[["family"]]$family %||% "gaussian")
  }
  fit
}

# Whether the user has shown that the weights are no counts.
knows_weights <- function(fit) is_table(fit) || isTRUE(fit[["family"]][["known"]])
