# The random effects of rows that belong together. Each *term* has an effect for each level of one
# grouping, which moves the outputs or a formula's parameters along a `direction`. The variance of
# its effects, over the noise's, is one of the `components`. Serial noise is the last term, and has
# two: the odds of its correlation at one step, and the share of it that is white.

# Each term has the number of its `grouping`, whose `keys` it holds, and a `label`.
effect_terms <- function(setup, all = groupings(setup)) {
  moves <- effect_directions(setup$predictor, setup)
  unlist(recursive = FALSE, lapply(seq_along(all), function(k) {
    Map(moves$directions, moves$labels, moves$kinds, f = function(direction, label, kind) {
      list(
        grouping = k, group = names(all)[k], label = label, n_levels = nrow(all[[k]]$keys),
        component = (k - 1) * max(moves$kinds) + kind, direction = as.double(direction),
        moves_parameters = moves$of_parameters
      )
    })
  }))
}

# The `directions` of a grouping's terms with their `labels`. Those of one kind share a variance.
effect_directions <- function(predictor, setup) UseMethod("effect_directions")

# Each of several classes has an offset, so that none is special. The first one's lowers the log
# odds of all the others.
effect_directions.levnet_network <- function(predictor, setup) {
  n <- predictor$n_outputs
  directions <- if (n == 1) list(1) else c(list(rep(-1, n)), asplit(diag(n), 2))
  list(
    directions = directions, labels = if (n == 1) "(Intercept)" else setup$levels,
    kinds = rep(1, length(directions)), of_parameters = FALSE
  )
}

# The elements of an indexed parameter move together.
effect_directions.levnet_formula <- function(predictor, setup) {
  varying <- dependence_of(setup)$random
  free <- !held_parameters(predictor)
  directions <- lapply(parameter_positions(predictor$skeleton), function(own) {
    seq_along(free) %in% own & free
  })
  directions <- Filter(any, directions)
  if (!all(varying %in% names(directions)) || length(directions) == 0) {
    levnet_abort("argument", c(
      "{.arg random} names {.var {setdiff(varying, names(directions))}}, which cannot vary.",
      i = "The free parameters are {.var {names(directions)}}."
    ))
  }
  directions <- directions[names(directions) %in% (varying %||% names(directions))]
  list(
    directions = unname(directions), labels = names(directions), kinds = seq_along(directions),
    of_parameters = TRUE
  )
}

# What the core needs: the `effects`, and for each row of the model frame and each term, its level
# among the `memberships` and its part of that effect among the `shares`.
core_effects <- function(setup, information) {
  all <- groupings(setup)
  terms <- effect_terms(setup, all)
  levels <- lapply(terms, function(term) all[[term$grouping]]$level)
  # An offset begins as large as the noise, and a formula begins from its pooled fit.
  components <- numeric()
  for (term in terms) {
    components[term$component] <- if (term$moves_parameters) 0 else 1 / mean(information)
  }
  n <- length(setup$rows)
  shares <- matrix(1, n, length(terms))
  series <- if (is_serial(setup)) serial_levels(setup)
  if (!is.null(series)) {
    terms <- c(terms, list(list(
      n_levels = length(series$gaps), component = length(components) + 1, direction = 1,
      moves_parameters = FALSE
    )))
    components <- c(components, 1, 0.1)
    shares <- cbind(shares, ifelse(weighted_rows(setup), (setup$weights %||% 1)^-0.5, 0))
  }
  list(
    effects = list(terms = terms, gaps = series$gaps, components = components, estimation = "REML"),
    memberships = bind_columns(c(levels, list(series$level)), n), shares = shares
  )
}

# The `correlation` of serial noise at one step without its `white` part, and that part's share.
serial_components <- function(components) {
  own <- utils::tail(components, 2)
  list(correlation = own[1] / (1 + own[1]), white = own[2])
}
