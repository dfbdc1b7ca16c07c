# Systems of differential equations. A problem has its `formula` and `states`, and either `data` or
# what it takes to simulate them: the `truth`, in units `a` of amount and `t` of time, and the
# `times`.
problem <- function(formula, ..., initial, truth = NULL, times = NULL, events = NULL, design = NULL,
                    lower = -Inf) {
  list(
    formula = formula, rates = list(...), initial = initial, truth = substitute(truth),
    times = times, events = events, design = design, lower = lower
  )
}

published <- list(
  pinene = problem(
    cbind(y1, y2, y3, y4, y5) ~ cbind(y1, y2, y3, y4, y5), y1 ~ -(k1 + k2) * y1, y2 ~ k1 * y1,
    y3 ~ k2 * y1 - (k3 + k4) * y3 + k5 * y5, y4 ~ k3 * y3, y5 ~ k4 * y3 - k5 * y5,
    initial = list(y1 ~ 100)
  ),
  gasoil = problem(
    cbind(y1, y2) ~ cbind(y1, y2), y1 ~ -(k1 + k3) * y1^2, y2 ~ k1 * y1^2 - k2 * y2,
    initial = list(y1 ~ 1)
  ),
  methanol = problem(
    cbind(y1, y2, y3) ~ cbind(y1, y2, y3),
    y1 ~ -(2 * k2 - k1 * y2 / ((k2 + k5) * y1 + y2) + k3 + k4) * y1,
    y2 ~ k1 * y1 * (k2 * y1 - y2) / ((k2 + k5) * y1 + y2) + k3 * y1,
    y3 ~ k1 * y1 * (y2 + k5 * y1) / ((k2 + k5) * y1 + y2) + k4 * y1,
    initial = list(y1 ~ 1), lower = 0
  ),
  `lynx-hare` = problem(
    cbind(hare, lynx) ~ cbind(hare, lynx), hare ~ (a - b * lynx) * hare,
    lynx ~ (d * hare - c) * lynx, initial = list(hare ~ hare0, lynx ~ lynx0)
  ),
  influenza = problem(
    in_bed ~ I, S ~ -beta * S * I / 763, I ~ beta * S * I / 763 - gamma * I,
    initial = list(S ~ 762, I ~ 1)
  ),
  `focus-a` = problem(parent ~ P, P ~ -k * P, initial = list(P ~ M0)),
  `focus-b` = problem(parent ~ P, P ~ -k * P, initial = list(P ~ M0)),
  `focus-c` = problem(
    parent ~ A + B, A ~ -k1 * A, B ~ -k2 * B, initial = list(A ~ g * M0, B ~ (1 - g) * M0)
  ),
  `focus-d` = problem(
    cbind(parent, m1) ~ cbind(P, M), P ~ -k1 * P, M ~ f * k1 * P - k2 * M, initial = list(P ~ M0)
  )
)

even <- function(last, n = 20) seq(0, last, length.out = n + 1)[-1]
spread <- function(first, last, n = 20) exp(seq(log(first), log(last), length.out = n))

simulated <- list(
  `second order` = problem(
    y ~ A, A ~ -k * A^2, initial = list(A ~ A0), truth = c(k = 0.1 / a / t, A0 = 5 * a),
    times = even(20)
  ),
  `unknown order` = problem(
    y ~ A, A ~ -k * A^n, initial = list(A ~ A0), times = spread(0.1, 15, 30),
    truth = c(k = 0.3 / a^0.6 / t, n = 1.6, A0 = 4 * a)
  ),
  `chain of three` = problem(
    cbind(y, z) ~ cbind(B, C), A ~ -k1 * A, B ~ k1 * A - k2 * B, C ~ k2 * B,
    initial = list(A ~ A0), truth = c(k1 = 0.9 / t, k2 = 0.2 / t, A0 = 10 * a), times = even(15)
  ),
  `chain of five` = problem(
    cbind(y, z, w) ~ cbind(B, C, D), A ~ -k1 * A, B ~ k1 * A - k2 * B, C ~ k2 * B - k3 * C,
    D ~ k3 * C - k4 * D, E ~ k4 * D, initial = list(A ~ A0),
    truth = c(k1 = 2 / t, k2 = 0.5 / t, k3 = 1 / t, k4 = 0.1 / t, A0 = a), times = spread(0.1, 30)
  ),
  reversible = problem(
    y ~ B, A ~ kr * B - kf * A, B ~ kf * A - kr * B, initial = list(A ~ amount),
    truth = c(kf = 0.6 / t, kr = 0.2 / t), times = even(6), design = list(amount = 3)
  ),
  binding = problem(
    y ~ C, A ~ koff * C - kon * A * B, B ~ koff * C - kon * A * B, C ~ kon * A * B - koff * C,
    initial = list(A ~ amount, B ~ B0), truth = c(kon = 0.5 / a / t, koff = 0.3 / t, B0 = 2 * a),
    times = even(5, 10), design = list(amount = c(0.5, 2, 8))
  ),
  `Michaelis-Menten` = problem(
    y ~ S, S ~ -top * S / (half + S), initial = list(S ~ amount),
    truth = c(top = a / t, half = 3 * a), times = even(20, 12), design = list(amount = c(4, 12))
  ),
  `enzyme and its complex` = problem(
    cbind(y, z) ~ cbind(C, P), S ~ k2 * C - k1 * S * (E0 - C),
    C ~ k1 * S * (E0 - C) - (k2 + k3) * C, P ~ k3 * C, initial = list(S ~ amount),
    truth = c(k1 = 2 / a / t, k2 = 3 / t, k3 = 1 / t, E0 = a), times = spread(0.01, 20),
    design = list(amount = c(2, 8))
  ),
  `product inhibition` = problem(
    y ~ P, S ~ -top * S / (half * (1 + P / ki) + S), P ~ top * S / (half * (1 + P / ki) + S),
    initial = list(S ~ amount), truth = c(top = 2 * a / t, half = 2 * a, ki = 1.5 * a),
    times = spread(0.2, 30, 15), design = list(amount = c(1, 4, 12))
  ),
  autocatalysis = problem(
    y ~ B, A ~ -(k1 + k2 * B) * A, B ~ (k1 + k2 * B) * A, initial = list(A ~ A0),
    truth = c(k1 = 0.02 / t, k2 = 0.2 / a / t, A0 = 4 * a), times = even(10, 25)
  ),
  Arrhenius = problem(
    y ~ A, A ~ -k * exp(-E * (1 / kelvin - 1 / 320)) * A, initial = list(A ~ A0),
    truth = c(k = 0.2 / t, E = 6000, A0 = 2 * a), times = even(12, 8),
    design = list(kelvin = c(300, 320, 340))
  ),
  `oral doses` = problem(
    y ~ B / V, G ~ -ka * G, B ~ ka * G - ke * B, initial = list(),
    truth = c(ka = 1.2 / t, ke = 0.15 / t, V = 30), times = even(35, 32),
    events = data.frame(time = c(0, 12, 24), state = "G", amount = 100)
  ),
  `two compartments` = problem(
    log(y) ~ log(C / V), C ~ k21 * P - (k10 + k12) * C, P ~ k12 * C - k21 * P, initial = list(),
    truth = c(k10 = 0.4 / t, k12 = 1.5 / t, k21 = 0.5 / t, V = 8), times = spread(0.05, 30),
    events = data.frame(time = 0, state = "C", amount = 50)
  ),
  `saturable elimination` = problem(
    y ~ B / V, B ~ -top * B / (half + B), initial = list(),
    truth = c(top = 8 * a / t, half = 30 * a, V = 5), times = even(50, 30),
    events = data.frame(time = c(0, 9, 18), state = "B", amount = 100)
  ),
  `indirect response` = problem(
    y ~ R, C ~ -ke * C, R ~ kout * (R0 * half / (half + C) - R), initial = list(C ~ amount, R ~ R0),
    truth = c(ke = 0.3 / t, kout = 0.8 / t, half = 2 * a, R0 = 50), times = even(25, 15),
    design = list(amount = c(5, 40))
  ),
  SIR = problem(
    y ~ I, S ~ -b * S * I, I ~ b * S * I - g * I, initial = list(S ~ amount, I ~ I0),
    truth = c(b = 0.001 / a / t, g = 0.25 / t, I0 = 3 * a), times = even(25, 25),
    design = list(amount = 1000)
  ),
  SEIR = problem(
    cbind(y, z) ~ cbind(I, R), S ~ -b * S * I, E ~ b * S * I - s * E, I ~ s * E - g * I, R ~ g * I,
    initial = list(S ~ amount, I ~ amount / 200),
    truth = c(b = 0.001 / a / t, s = 0.3 / t, g = 0.2 / t), times = even(50, 25),
    design = list(amount = 1000)
  ),
  logistic = problem(
    y ~ N, N ~ r * N * (1 - N / K), initial = list(N ~ N0),
    truth = c(r = 0.7 / t, K = 100 * a, N0 = 3 * a), times = even(14)
  ),
  Gompertz = problem(
    y ~ N, N ~ r * N * log(K / N), initial = list(N ~ N0),
    truth = c(r = 0.3 / t, K = 100 * a, N0 = 5 * a), times = even(18)
  ),
  Monod = problem(
    cbind(y, z) ~ cbind(X, S), X ~ mu * S / (half + S) * X, S ~ -mu * S / (half + S) * X / yield,
    initial = list(X ~ X0, S ~ amount), times = even(14), design = list(amount = 10),
    truth = c(mu = 0.5 / t, half = 4 * a, yield = 0.4, X0 = 0.3 * a)
  ),
  `predator and prey` = problem(
    cbind(y, z) ~ cbind(H, L), H ~ (p - q * L) * H, L ~ (r * H - s) * L,
    initial = list(H ~ H0, L ~ L0), times = even(30, 50),
    truth = c(p = 1 / t, q = 0.1 / a / t, r = 0.05 / a / t, s = 0.8 / t, H0 = 30 * a, L0 = 5 * a)
  ),
  `damped spring` = problem(
    y ~ x, x ~ v, v ~ -stiffness * x - friction * v, initial = list(x ~ x0),
    truth = c(stiffness = 4 / t^2, friction = 0.15 / t, x0 = a), times = even(25, 80)
  ),
  `van der Pol` = problem(
    y ~ x, x ~ v, v ~ mu * (1 - (x / size)^2) * v - stiffness * x, initial = list(x ~ x0),
    truth = c(mu = 1.5 / t, size = a, stiffness = 1 / t^2, x0 = 0.5 * a), times = even(30, 80)
  ),
  Robertson = problem(
    cbind(y, z, w) ~ cbind(A, B, C), A ~ k3 * B * C - k1 * A, B ~ k1 * A - k3 * B * C - k2 * B^2,
    C ~ k2 * B^2, initial = list(A ~ amount),
    truth = c(k1 = 0.04 / t, k2 = 3e7 / a / t, k3 = 1e4 / a / t), times = spread(1e-4, 1e5),
    design = list(amount = 1)
  )
)

states_of <- function(problem, ...) {
  do.call(differential, c(problem$rates, problem[c("initial", "events")], list(...)))
}

# The peer's model: a function from the parameters to the outputs, by deSolve with its rates in R.
solved_by_desolve <- function(problem, data, ...) {
  side <- function(formulas, k) lapply(formulas, `[[`, k)
  names <- as.character(side(problem$rates, 2))
  body <- as.call(c(quote(c), side(problem$rates, 3)))
  rates <- function(time, y, known) list(eval(body, c(as.list(c(y, time = time)), known)))
  doses <- problem$events
  function(theta) {
    do.call(rbind, lapply(split(data, if (is.null(data$run)) 1 else data$run), function(run) {
      known <- c(as.list(theta), run[1, setdiff(names(run), names), drop = FALSE])
      y <- setNames(numeric(length(names)), names)
      y[as.character(side(problem$initial, 2))] <- vapply(side(problem$initial, 3), eval, 0, known)
      times <- sort(unique(c(0, run$time, doses$time)))
      events <- if (!is.null(doses)) {
        list(data = with(doses, data.frame(var = state, time, value = amount, method = "add")))
      }
      path <- deSolve::ode(y, times, rates, known, events = events, ...)
      cbind(eval(problem$formula[[3]], c(as.data.frame(path[match(run$time, times), ]), known)))
    }))
  }
}

# The problem in random units, with its `truth` and its `data`, whose noise is 2% of each spread.
draw_problem <- function(problem) {
  units <- list(a = 10^runif(1, -6, 6), t = 10^runif(1, -4, 4))
  problem$truth <- eval(problem$truth, units)
  runs <- data.frame(c(problem$design, list(run = seq_along(c(problem$design, 1)[[1]]))))
  runs$amount <- if (!is.null(runs$amount)) runs$amount * units$a
  if (!is.null(problem$events)) {
    problem$events[c("time", "amount")] <- Map(`*`, problem$events[c("time", "amount")], units[2:1])
  }
  data <- merge(data.frame(time = problem$times * units$t), runs)
  means <- solved_by_desolve(problem, data, rtol = 1e-10, atol = 1e-14 * units$a)(problem$truth)
  noisy <- means + rnorm(length(means)) * rep(0.02 * apply(means, 2, sd), each = nrow(means))
  logged <- "log" %in% all.names(problem$formula)
  data[all.vars(problem$formula[[2]])] <- if (logged) exp(noisy) else noisy
  c(problem, list(data = data))
}
