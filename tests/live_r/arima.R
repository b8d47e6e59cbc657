# R's own answers for tests/live_r/test_arima.py.

air_passengers <- function() as.numeric(datasets::AirPassengers)

fitted_in_r <- function(y, period, order, seasonal = c(0, 0, 0), xreg = NULL, ...) {
  fit <- forecast::Arima(ts(y, frequency = period), order, seasonal, xreg = xreg, ...)
  list(
    names = names(coef(fit)), values = unname(coef(fit)), vcov = unname(vcov(fit)),
    loglik = fit$loglik, aic = fit$aic, sigma2 = fit$sigma2,
    ar = sort(Mod(polyroot(c(1, -fit$model$phi)))), ma = sort(Mod(polyroot(c(1, fit$model$theta))))
  )
}

trace_lines <- function(y, period, ...) {
  printed <- capture.output(fit <- forecast::auto.arima(ts(y, frequency = period), trace = TRUE, ...))
  grep("^ ARIMA", printed, value = TRUE)
}
