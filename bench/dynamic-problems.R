# Simulated plants. Each `step` gives the next state from the state `s` and the inputs `u`, latest
# first. The response is `seen` of the state. Noise of those sizes enters the state and the reading.
plant <- function(step, state = 0, reading = 0, seen = function(s) s[1], hold = 5,
                  range = c(-1, 1)) {
  function(n) {
    total <- n + 50
    u <- rep(runif(total, range[1], range[2]), sample(hold, total, TRUE))[seq_len(total)]
    s <- c(0, 0)
    y <- numeric(total)
    for (t in 13:total) {
      s <- step(s, u[t - 0:12]) + c(rnorm(1, 0, state), 0)
      y[t] <- seen(s)
    }
    utils::tail(data.frame(u, y = y + rnorm(total, 0, reading)), n)
  }
}

resonance <- function(s, drive) c(1.5 * s[1] - 0.7 * s[2] + drive, s[1])

plants <- list(
  `linear, state` = plant(function(s, u) resonance(s, 0.3 * u[2]), state = 0.05),
  `linear, reading` = plant(function(s, u) resonance(s, 0.3 * u[2]), reading = 0.15),
  `delayed, both` = plant(function(s, u) c(0.9 * s[1] + 0.2 * u[9], 0), 0.03, 0.05, hold = 15),
  `saturating input, reading` = plant(
    function(s, u) resonance(s, 0.3 * tanh(3 * u[2])), reading = 0.1
  ),
  `bent output, both` = plant(
    function(s, u) resonance(s, 0.3 * u[2]), 0.02, 0.05, function(s) s[1] + 0.4 * s[1]^2
  ),
  `rational, state` = plant(function(s, u) c(s[1] / (1 + s[1]^2) + u[2]^3, 0), state = 0.1),
  `bilinear, both` = plant(
    function(s, u) c((0.7 + 0.2 * u[2]) * s[1] + 0.4 * u[2], 0), 0.03, 0.05, hold = 10
  ),
  `two tanks, reading` = plant(function(s, u) {
    flows <- 0.25 * sqrt(pmax(s, 0))
    s + c(flows[2] - flows[1], 0.4 * u[2] - flows[2])
  }, reading = 0.04, hold = 30, range = c(0.2, 1.2)),
  `pendulum, state` = plant(
    function(s, u) c(1.8 * s[1] - 0.8 * s[2] - 0.25 * sin(s[1]) + 0.12 * u[2], s[1]), 0.005
  ),
  `dead band, both` = plant(
    function(s, u) c(0.85 * s[1] + 0.5 * sign(u[3]) * max(abs(u[3]) - 0.4, 0), 0), 0.03, 0.03,
    hold = 10
  )
)
