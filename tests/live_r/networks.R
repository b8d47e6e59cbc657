# R's own answers for tests/live_r/test_rcompat.py and test_networks.py.

data_set <- function(name) {
  y <- get(name, "package:datasets")
  list(values = as.numeric(y), period = frequency(y))
}

draws <- function(seed) {
  set.seed(seed)
  list(
    runif(700), runif(3, 2, 2), runif(5, -0.7, 0.7), rnorm(20000, 1, 2), rnorm(3, 1, 0),
    sample(10), sample(1), sample(70000, 50, TRUE), sample(65536, 9), sample(2e7, 50),
    sample(2^40, 5, TRUE), sample(c(2.5, 4, 8), 2), runif(2)
  )
}

normal_quantiles <- function(p) qnorm(p)

summaries <- function(x) {
  scaled <- scale(x)
  list(
    mean(x, na.rm = TRUE), apply(x, 2, sd, na.rm = TRUE), c(scaled), attr(scaled, "scaled:center"),
    attr(scaled, "scaled:scale"), c(scale(x, center = FALSE)), c(embed(x, 3))
  )
}

quantiles <- function(x, p) unname(quantile(x, p, type = 8))

network <- function(x, y, options) {
  set.seed(3)
  fit <- do.call(nnet::nnet, c(list(x, y, trace = FALSE), options))
  list(
    wts = fit$wts, value = fit$value, convergence = fit$convergence, names = names(coef(fit)),
    fitted = c(fitted(fit)), new = c(predict(fit, x / 2))
  )
}

# A script as an R user writes it, with none of the reference's plumbing.
plain_nnetar_loop <- function(y, ends) {
  set.seed(5)
  unlist(lapply(ends, function(end) {
    fit <- forecast::nnetar(y[1:end], p = 2, repeats = 2)
    c(forecast::forecast(fit, h = 1, PI = TRUE, level = 80, npaths = 30)$upper)
  }))
}

exported_nnetar <- function(y) {
  set.seed(11)
  fit <- forecast::nnetar(ts(y, frequency = 12), repeats = 3, lambda = 0.5)
  nets <- setNames(lapply(fit$model, coef), paste0("net", seq_along(fit$model)))
  params <- c(p = fit$p, P = fit$P, unlist(fit$scalex), lambda = fit$lambda, unlist(nets))
  list(params = as.list(params), mean = c(forecast::forecast(fit, h = 5)$mean))
}
