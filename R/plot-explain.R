# Figures of what the inputs do.

require_inputs <- function(names) {
  if (length(names) == 0) {
    levnet_abort("unsupported", c(
      "The model has no input to show.",
      i = "Name single columns of {.arg data} in the formula, and compute beforehand any term that
           depends on other rows."
    ))
  }
  names
}

plot_importance <- function(fit) {
  all_terms <- input_importance(fit)
  require_inputs(all_terms$term)
  used <- used_inputs(fit, all_terms$term, all_terms)
  terms <- utils::head(all_terms[all_terms$term %in% used, ], 30)
  terms$term <- factor(terms$term, rev(terms$term))
  figure(terms, "importance", "term") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = 0, xmax = .data$importance), colour = colours$model, linewidth = 1
    ) +
    ggplot2::geom_point(colour = colours$model, size = 2.5) +
    captioned(
      paste("Importance, in units of", fit_words(fit)$unit),
      NULL, title = "How much each term moves the prediction",
      "The standard deviation of the prediction that each term causes.",
      stand_in_caption(fit), omission_caption(nrow(terms), nrow(all_terms))
    )
}

stand_in_caption <- function(fit) {
  pairs <- if (!is_nls(fit)) stand_ins(input_columns(fit))
  pairs <- pairs[pairs$input < pairs$other, ]
  if (NROW(pairs) > 0) {
    paste0(
      "These stand in for each other, and share their importance by chance: ",
      list_some(paste(pairs$input, "and", pairs$other), 4), ". select_inputs() keeps one of each."
    )
  }
}

omission_caption <- function(shown, total) {
  if (shown < total) paste0("These are the ", shown, " most important of ", total, ".")
}
