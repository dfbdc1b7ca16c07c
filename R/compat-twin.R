# Other packages' generics whose answer for a linear fit is that for its twin from lm() or glm().
# Their default methods would read a network's weights as the coefficients of its terms.

twin_generics <- list(
  car = c(
    "Anova", "avPlot", "boxCox", "ceresPlot", "crPlot", "dfbetaPlots", "dfbetasPlots",
    "durbinWatsonTest", "hccm", "infIndexPlot", "influencePlot", "leveragePlot", "linearHypothesis",
    "ncvTest", "outlierTest", "powerTransform", "qqPlot", "residualPlot", "residualPlots",
    "spreadLevelPlot", "vif"
  ),
  MASS = c("addterm", "boxcox", "dropterm", "logtrans"),
  parameters = "model_parameters",
  performance = c(
    "check_collinearity", "check_heteroscedasticity", "check_model", "check_overdispersion",
    "model_performance", "r2", "r2_coxsnell", "r2_mcfadden", "r2_nagelkerke"
  ),
  sandwich = "vcovBS"
)

# Whether the generic's default method is right for a fit with no twin.
default_serves <- function(name, fit) {
  name == "linearHypothesis" ||
    name %in% c("Anova", "vif", "check_collinearity") && has_plain_terms(fit)
}

register_twin_methods <- function(package) {
  home <- asNamespace(package)
  for (name in intersect(twin_generics[[package]], names(home))) {
    registerS3method(name, "levmodel", twin_method(package, name), home)
    registerS3method(name, "levnet_responses", twin_method(package, name), home)
  }
}

# A method must name its first argument as the generic does.
twin_method <- function(package, name) {
  generic <- get(name, asNamespace(package))
  first <- names(formals(generic))[1]
  method <- function(...) {
    fit <- open_fit(get(first))
    if (!has_twin(fit) && default_serves(name, fit)) {
      require_given_inputs(list(fit))
      return(NextMethod())
    }
    if (!has_twin(fit) && name == "r2") {
      return(performance_r2(fit))
    }
    model <- stats_twin(fit, paste0(package, "::", name, "()"), parent.frame())
    if (name %in% c("addterm", "dropterm")) {
      require_first_degree(fit, "Adding or dropping a term")
    }
    generic(model, ...)
  }
  formals(method) <- c(formals(generic)[1], formals(method))
  method
}

performance_r2 <- function(fit) {
  shares <- explained_variance(fit)
  structure(
    list(R2 = c(R2 = shares$r.squared), R2_adjusted = c(`adjusted R2` = shares$adj.r.squared)),
    class = c("r2_generic", "list")
  )
}
