# The second-order models that compete with the plain networks.

# They come after the ladder of sizes, so that a good surface does not stop it early. Units over the
# surface, or on it, are tried where the rows are few or the surface leads. `sizes` limits them.
search_surfaces <- function(pool, problem, sizes, n_starts, progress) {
  try_form <- function(pool, form, size) {
    network <- with_size(problem$predictor, size, form)
    wanted <- list(size) %in% as.list(sizes %||% size) && is_affordable(network, problem)
    if (wanted) search_size(pool, problem, network, n_starts, NULL, progress) else pool
  }
  plain <- problem$predictor
  exact_plane <- pool$size[1] == 0 && isTRUE(pool$rss[1] <= exact_rss(problem))
  if (plain$form != "plain" || !any(plain$products$kept) || exact_plane) {
    return(pool)
  }
  pool <- try_form(pool, "quadratic", 0L)
  few <- count_rows(problem) < policy$surface_rows
  # An early stop would not restrain the surface under the units.
  if (is.null(problem$validation) && (few || surface_leads(pool, problem))) {
    pool <- try_form(try_form(pool, "peak", 1L), "quadratic", policy$surface_units)
  }
  pool
}

# Whether the quadratic alone, which was not asked for, is among the rivals.
surface_leads <- function(pool, problem) {
  rows <- rival_rows(pool, problem)
  problem$predictor$form == "plain" && any(pool$size[rows] == 0 & pool$form[rows] == "quadratic")
}

# A surface that was asked for may have more terms than there are rows. Its least decay then leaves
# some degrees of freedom to measure the noise. NULL where it has fewer.
crowded_surface_decay <- function(problem) {
  surface <- problem$predictor
  n <- count_rows(problem)
  if (surface$form != "quadratic" || count_parameters(surface) < n * surface$n_outputs) {
    return(NULL)
  }
  x <- with_products(problem$training$x, surface)
  weights <- row_information(problem$training)
  x <- sweep(x, 2, problem$intercept * colSums(x * proportions(weights))) * sqrt(weights)
  squares <- svd(x, 0, 0)$d^2
  room <- min(policy$edf_share * n, n - thresholds$least_df) - problem$intercept
  decay_for_edf(squares[squares > policy$exact_share * squares[1]], max(room, 0.5))
}
