# The covariance of the coefficients is s^2 root root'.
covariance_root <- function(fit, type = "bayesian", name = "vcov") {
  type <- check_choice(type, c("bayesian", "frequentist"), name)
  require_full_rank(fit)
  root <- fit$tangent$root
  if (type == "bayesian" || !is_penalised(fit)) {
    return(root)
  }
  # A^-1 Z'Z A^-1 = root (Z root)'(Z root) root'
  root %*% symmetric_root(crossprod(scaled_jacobian(fit) %*% root))
}

# S with S S' = matrix, for a positive semidefinite matrix.
symmetric_root <- function(matrix) {
  scales <- sqrt(diag(matrix))
  scales[scales == 0] <- 1
  spectrum <- eigen(matrix / outer(scales, scales), symmetric = TRUE)
  scales * sweep(spectrum$vectors, 2, sqrt(pmax(spectrum$values, 0)), `*`)
}
