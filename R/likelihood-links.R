# R's links. Each has the way `to` the link from a mean, and back to the `mean`, with its `rest`
# 1 - mean and its `slope`. Unlike those of make.link(), they keep their digits in the tails and in
# small units. A `unitless` link needs no standardising, and `core` is what the core is told.

link_powers <- c(identity = 1, sqrt = 0.5, inverse = -1, `1/mu^2` = -2)

new_link <- function(core, to, mean, slope, rest = function(link) 1 - mean(link)) {
  unitless <- is.null(core$power)
  list(core = core, to = to, mean = mean, slope = slope, rest = rest, unitless = unitless)
}

symmetric_link <- function(kind, quantile, probability, density) {
  new_link(list(kind = kind), quantile, probability, density, function(link) probability(-link))
}

unitless_links <- list(
  log = new_link(list(kind = "log"), log, exp, exp),
  logit = symmetric_link("logit", qlogis, plogis, dlogis),
  probit = symmetric_link("probit", qnorm, pnorm, dnorm),
  cauchit = symmetric_link("cauchit", qcauchy, pcauchy, dcauchy),
  cloglog = new_link(
    list(kind = "cloglog"), function(mean) log(-log1p(-mean)), function(link) -expm1(-exp(link)),
    function(link) exp(link - exp(link)), function(link) exp(-exp(link))
  )
)

power_link <- function(power) {
  core <- list(kind = "power", power = power)
  if (power == 1) {
    return(new_link(core, identity, identity, function(link) 1 + 0 * link))
  }
  new_link(
    core, function(mean) mean^power, function(link) link^(1 / power),
    function(link) link^(1 / power - 1) / power
  )
}

# NULL if the family's link is none of these.
family_link <- function(family) {
  power <- family[["power"]] %||% unname(link_powers[family$link])
  if (is.na(power)) unitless_links[[family$link]] else power_link(power)
}

# The link that takes a range of means to the whole line.
natural_link <- function(range) c("identity", "log", "logit")[1 + sum(is.finite(range))]

# The means at the limits of an interval about `centre`, within their `range`. A power link ends at
# 0. The identity would run into the range's edge, so its interval is built on the logarithm or the
# log odds instead, to first order.
limit_means <- function(link, range, limits, centre) {
  power <- link$core$power %||% 0
  if (power == 1 && is.finite(range[1])) {
    natural <- unitless_links[[natural_link(range)]]
    inside <- which(centre > range[1] & centre < range[2])
    start <- natural$to(centre[inside])
    limits[inside] <- natural$mean(start + (limits - centre)[inside] / natural$slope(start))
  } else if (!power %in% 0:1) {
    side <- if (is.finite(range[1]) || power != -1) 1 else sign(centre)
    limits <- side * link$mean(pmax(side * limits, 0))
    limits[which(power < 0 & side * centre < 0)] <- NA
  } else {
    limits <- link$mean(limits)
  }
  pmin(pmax(limits, range[1]), range[2])
}
