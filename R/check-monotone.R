# Whether the data go against `monotone`. A free model is fitted, and rows are moved to the values
# that other rows have of one input. The data disagree if many such moves go plainly the wrong way.

contradiction <- list(
  moves = 400,
  least_fall = 0.2, # of the noise's standard deviation, for a move to be plainly wrong
  least_share = 0.05 # of the moves: a free fit overshoots a sharp step in fewer
)

note_contradictions <- function(fit) {
  if (is_monotone(fit$predictor) && !isTRUE(fit[["timed_out"]])) {
    fit$contradicted <- with_own_stream(contradicted_inputs(fit))
  }
  fit
}

check_signs <- function(fit, ...) {
  names <- fit[["contradicted"]]
  if (length(names) > 0) {
    ways <- ifelse(fit$specification$monotone[names] > 0, "falls", "rises")
    finding <- paste0(
      "The data disagree with `monotone`: a free fit plainly ",
      list_some(paste(ways, "with", names)), ", over part of their range or all of it."
    )
    doubt(finding, "Check the sign, or leave that input free.", "monotone")
  }
}

contradicted_inputs <- function(fit) {
  free <- free_minimum(fit)
  x <- free$problem$training$x
  from <- rep_len(sample.int(nrow(x)), contradiction$moves)
  to <- sample.int(nrow(x), contradiction$moves, replace = TRUE)
  signs <- fit$columns$signs
  wrong <- apply(signs, 2, function(sign) {
    before <- after <- x[from, , drop = FALSE]
    after[, sign != 0] <- x[to, sign != 0]
    moves <- function(engine) {
      engine(free$predictor, after, free$theta) - engine(free$predictor, before, free$theta)
    }
    ways <- sign(drop((after - before) %*% sign))
    falls <- (-ways * moves(engine_predict) / free$noise)[ways != 0]
    errors <- sqrt(rowSums((moves(engine_jacobian) %*% free$root)^2))[ways != 0]
    mean(falls > pmax(thresholds$usual * errors, contradiction$least_fall))
  })
  colnames(signs)[which(wrong > contradiction$least_share)]
}

# The best of a short search with no signs, with its `problem`, its `root` and its `noise`. It has
# spare units, to make the turn that the signs forbid.
free_minimum <- function(fit) {
  problem <- new_problem(fit)
  n <- count_rows(problem)
  problem <- problem_rows(problem, sort(sample.int(n, min(n, thresholds$sample_rows))))
  problem[c("decay", "select", "validation", "curvature")] <- list("auto", "auto", NULL, NULL)
  problem$predictor <- with_signs(first_minimum(fit)$predictor, NULL)
  sizes <- Filter(function(size) {
    size == 0 || problem$intercept && is_affordable(with_size(problem$predictor, size), problem)
  }, unique(c(0L, policy$least_size + c(0L, fit$size[1]))))
  pool <- search_ladder(
    with_isolated_rows(problem), sizes, max(policy$starts), NULL, progress_bar(FALSE)
  )
  row <- best_row(pool, problem)
  minimum <- pool_minimum(pool, row, problem$predictor)
  variance <- max(error_variance(pool, row, problem), exact_rss(problem))
  c(minimum, list(
    problem = problem, root = engine_tangent(problem, minimum, FALSE)$root,
    noise = sqrt(variance) / problem$scaling$y_scale
  ))
}
