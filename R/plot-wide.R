# Figures of a fit whose columns are too many to show one at a time.

# The bias, and the columns with the largest weights into the network, in their own order.
heaviest_inputs <- function(weights, most = 20) {
  sizes <- rowSums(abs(weights$inward))
  direct <- seq_len(nrow(weights$direct))
  sizes[direct] <- sizes[direct] + rowSums(abs(weights$direct))
  sort(union(1, utils::head(order(-sizes[-1]) + 1, min(most, sum(sizes[-1] > 0)))))
}

# The inputs that a wide fit uses at all, of those `ranked` by importance.
used_inputs <- function(fit, ranked, terms = input_importance(fit)) {
  if (!has_chosen_inputs(fit)) {
    return(ranked)
  }
  idle <- terms$term[terms$importance == 0]
  if (all(ranked %in% idle)) ranked else setdiff(ranked, idle)
}

has_wide_matrix <- function(fit) {
  is_wide(fit$predictor) && any(vapply(fit$data[input_names(fit)], NCOL, 0) > most_printed)
}

# The slope of one `output` along each standardised column, as a mean over the training rows. A set
# of weights acts through the slope along its bias.
mean_slopes <- function(output, fit) {
  x <- keep_rows(model_inputs(fit)$x, weighted_rows(fit))
  mix <- outer(rep(1, nrow(x)), seq_len(fit$predictor$n_outputs) == output)
  fit$scaling$x_scale * mean_over(fit_members(fit), function(member) {
    weights <- input_weights(member$predictor)
    gains <- if (member$predictor$size == 0) {
      mix[1, ]
    } else {
      colMeans(member_jacobian(member, list(x = x, mix = mix))[, weights[1, ], drop = FALSE])
    }
    drop(matrix(member$coefficients[weights], nrow(weights)) %*% gains)
  }, fit$shares)
}

plot_slopes <- function(fit) {
  outputs <- fit_words(fit)$outputs
  assign <- fit$columns$assign
  widest <- which.max(tabulate(assign))
  shown <- assign[fit$columns$kept] == widest
  slopes <- do.call(rbind, lapply(seq_along(outputs), function(k) {
    data.frame(
      column = which(fit$columns$kept[assign == widest]), slope = mean_slopes(k, fit)[shown],
      output = factor(outputs[k], outputs)
    )
  }))
  figure(slopes, "column", "slope") +
    ggplot2::geom_hline(yintercept = 0, colour = colours$data) +
    ggplot2::geom_linerange(ggplot2::aes(ymin = 0, ymax = .data$slope), colour = colours$model) +
    (if (length(outputs) > 1) ggplot2::facet_grid(output ~ .)) +
    captioned(
      paste("Column of", attr(fit$terms, "term.labels")[widest]),
      "Change for one standard deviation", title = "The slope of the prediction along each column",
      if (has_hidden_units(fit)) "It is the mean over the training rows.",
      "Correlated columns act together, so a slope is not the effect of its column alone.",
      fit_words(fit)$link
    )
}
