# R's own answers for tests/live_r/test_ets.py.

air_passengers <- function() as.numeric(datasets::AirPassengers)

fitted_in_r <- function(y, period, ...) {
  y <- ts(y, frequency = period)
  fit <- forecast::ets(y, ...)
  result <- forecast::forecast(fit, h = 15)
  list(names = names(coef(fit)), values = unname(coef(fit)), aicc = fit$aicc,
       states = unname(as.matrix(as.data.frame(fit$states))),
       mean = as.numeric(result$mean), hi95 = as.numeric(result$upper[, 2]))
}

plain_holt <- function(y, seed) {
  set.seed(seed)
  as.numeric(forecast::holt(y, h = 5, exponential = TRUE)$lower[, 1])
}

# Each row of `weights` is alpha, beta, gamma and phi.
admissible <- function(weights, period) {
  apply(weights, 1, function(w) forecast:::admissible(w[1], w[2], w[3], w[4], period))
}

largest_roots <- function(polynomials) {
  apply(polynomials, 1, function(p) sqrt(max(Re(polyroot(p))^2 + Im(polyroot(p))^2)))
}

rosenbrock <- function(x) sum(100 * (x[-1] - x[-length(x)]^2)^2 + (1 - x[-length(x)])^2)

nelder_mead <- function(start) {
  found <- optim(start, rosenbrock, control = list(maxit = 2000))
  list(par = found$par, evaluations = found$counts[[1]])
}

bounded_quadratic <- function(start, matrix, centre) {
  loss <- function(x) sum((matrix %*% (x - centre))^2) + sum(x^4)
  optim(start, loss, method = "L-BFGS-B", lower = 0, upper = 1)$par
}
