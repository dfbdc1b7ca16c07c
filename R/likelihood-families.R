# From the argument `family` to what a fit stores of it: its `family` and `link` by name, and any
#   power      of a link from power()
#   variance   of quasi(), by name
#   theta      of a negative binomial
#   df, scale  of Student's t, or the scale of a Gaussian response that is `censored`
#   thresholds between the grades of an ordinal response
#   whole      whether the responses of a quasi family were counts
#   known      TRUE where the standard deviations are given
#   excess     the dispersion, where a search found it to be above the family's own
#   rough      TRUE while those estimates are only a first guess

likelihoods <- function() {
  list(
    gaussian = gaussian_likelihood, binomial = binomial_likelihood, poisson = poisson_likelihood,
    multinomial = multinomial_likelihood, Gamma = gamma_likelihood,
    inverse.gaussian = inverse_gaussian_likelihood, quasi = quasi_likelihood,
    quasibinomial = quasibinomial_likelihood, quasipoisson = quasipoisson_likelihood,
    negative.binomial = negative_binomial_likelihood, negbin = negbin_likelihood,
    student = student_likelihood, ordinal = ordinal_likelihood
  )
}

# The families that R has no object for.
own_links <- c(multinomial = "logit", negbin = "log", student = "identity", ordinal = "logit")

new_family <- function(family, link, ...) {
  `class<-`(Filter(length, list(family = family, link = link, ...)), "family")
}

gaussian_family <- new_family("gaussian", "identity")

family_likelihood <- keeping_latest(function(family, levels = NULL) {
  make <- if (isTRUE(family[["censored"]])) censored_likelihood else likelihoods()[[family$family]]
  make(family, levels)
})

# Like glm(), this takes a family, its function or its name.
check_family <- function(family) {
  if (rlang::is_string(family)) {
    if (family %in% names(own_links)) {
      return(new_family(family, own_links[[family]]))
    }
    named <- setdiff(names(likelihoods()), "negative.binomial")
    if (!family %in% named) {
      levnet_abort(
        "unsupported", "The family {.val {family}} is not supported, only {.val {named}}."
      )
    }
    family <- getExportedValue("stats", family)
  }
  if (is.function(family)) {
    family <- with_levnet_errors(family(), "argument", "`family` is not a family.")
  }
  if (!inherits(family, "family") || !rlang::is_string(family$family)) {
    abort_argument("family", "a family such as binomial(), or its name", family)
  }
  if (is.null(family[["dev.resids"]])) stored_family(family) else read_family(family)
}

# That of a fit, which users may pass on. Its estimates are learnt again.
stored_family <- function(family) {
  known <- family$family %in% names(likelihoods()) && rlang::is_string(family[["link"]])
  if (!known || is.null(family_link(family))) {
    abort_own_family(family)
  }
  if (family$family %in% names(own_links)) {
    return(check_family(family$family))
  }
  if (!is.null(family[["linkinv"]])) {
    abort_own_family(family)
  }
  replace(family, c("known", "excess", "censored", "scale", "rough"), NULL)
}

# A name proves nothing, and rounds a power or a theta. So the family's functions are probed.
read_family <- function(object) {
  family <- if_possible({
    is_negative_binomial <- startsWith(object$family, "Negative Binomial(")
    new_family(
      if (is_negative_binomial) "negative.binomial" else object$family, object$link,
      power = if (startsWith(object$link, "mu^")) log(object$linkfun(exp(1))),
      variance = object[["varfun"]],
      theta = if (is_negative_binomial) signif(1e12 / (object$variance(1e6) - 1e6), 14)
    )
  })
  means <- c(0.03, 0.4, 0.85)
  agree <- function(a, b) isTRUE(if_possible(all.equal(a, b, tolerance = 1e-9)))
  ours <- if_possible(family_likelihood(replace(family, "link", "log")))$scatter
  deviances <- function(f, third) f(rep(1, 3), means, third)
  known <- agree(object$variance(means), ours$variance(means, 1 - means)) &&
    agree(deviances(object$dev.resids, rep(1, 3)), deviances(ours$deviance, 1 - means))
  if (!known) {
    abort_own_family(object)
  }
  if (!agree(object$linkinv(family_link(family)$to(means)), means)) {
    abort_own_link(object)
  }
  family
}

abort_own_family <- function(family) {
  levnet_abort("unsupported", c(
    "The family {.val {family$family}} is not supported: the solver cannot run its own code.",
    i = "Use one of R's, such as {.fn quasi} with the nearest {.arg variance}, or {.val negbin} or
         {.val student}."
  ))
}

abort_own_link <- function(family) {
  levnet_abort("unsupported", c(
    "The link {.val {format(family$link)}} is not supported: its functions are not those of a link
     from {.fn make.link} or {.fn power}.",
    i = "In {.fn levnls} the formula gives the mean itself, so any link can be written there."
  ))
}

# R's own object for a stored family, or NULL if there is none.
stats_family <- function(family) {
  link <- if (is.null(family[["power"]])) family$link else call("power", family$power)
  if (!is.null(family[["theta"]])) {
    rlang::check_installed("MASS", "for a negative binomial family object.")
    do.call(MASS::negative.binomial, list(family$theta, link))
  } else if (!family$family %in% names(own_links)) {
    arguments <- c(list(link = link), variance = family[["variance"]])
    do.call(getExportedValue("stats", family$family), arguments)
  }
}

# `known_sd` fixes the dispersion of a Gaussian family.
with_known_sd <- function(specification, frame) {
  if (is.null(attr(frame, "known_sd"))) {
    return(specification)
  }
  family <- specification$family %||% new_family("gaussian", "identity")
  if (!identical(family$family, "gaussian")) {
    levnet_abort("unsupported", "The {family$family} family does not take {.arg known_sd}.")
  }
  if (!is.null(specification[["noise"]])) {
    abort_second_noise("noise")
  }
  replace(specification, "family", list(replace(family, "known", TRUE)))
}

family_label <- function(family, with_link = TRUE) {
  usual <- c(gaussian = "identity", binomial = "logit", poisson = "log", own_links)
  paste0(
    if (isTRUE(family[["censored"]])) "censored ", family$family,
    if (!is.null(family[["variance"]])) paste(" with variance", family$variance),
    if (with_link && !isTRUE(usual[family$family] == family$link)) {
      paste0(" (", family$link, " link)")
    }
  )
}
