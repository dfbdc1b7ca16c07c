# Rows of a member's tangent model, in coordinates u where its covariance is the identity: the
# coefficients move by root u, and the outputs by B u.

# B for some `rows` of the inputs. With several outputs it is of their sum weighted by `mix`, which
# has a row for each of those rows.
whitened_rows <- function(member, inputs, rows, mix = NULL) {
  # A formula may look at other rows, so it is differentiated on all of them.
  if (is.null(inputs[["design"]])) {
    return(member_jacobian(member, inputs)[rows, , drop = FALSE] %*% member$root)
  }
  member_jacobian(member, list(x = inputs$x[rows, , drop = FALSE], mix = mix)) %*% member$root
}

# A list of B for each of the outputs.
whitened_outputs <- function(member, inputs, rows, n_outputs) {
  lapply(seq_len(n_outputs), function(k) {
    mix <- if (n_outputs > 1) outer(rep(1, length(rows)), seq_len(n_outputs) == k)
    whitened_rows(member, inputs, rows, mix)
  })
}

# How the outputs with those `bases` move under each row of `u`: a column for each output, in which
# the rows of `u` follow one another.
output_moves <- function(bases, u) {
  do.call(cbind, lapply(bases, function(basis) c(tcrossprod(basis, u))))
}
