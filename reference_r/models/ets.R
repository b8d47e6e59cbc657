# Exponential smoothing: forecast::ets, and its shorthands ses, holt and hw.

# These options belong to forecast(), and the rest to the fit.
ets_simulation_options <- c("simulate", "bootstrap", "npaths")

ets_fit_options <- function(fold) {
  r_names(fold$options[setdiff(names(fold$options), ets_simulation_options)])
}

ets_forecast <- function(fit, fold) {
  if (!identical(as.numeric(fold$known), as.numeric(fold$train))) {
    # Frozen parameters: the same weights and initial states, run over the data up to the origin.
    fit <- forecast::ets(fold$known, model = fit, use.initial.values = TRUE,
                         biasadj = isTRUE(fold$options$biasadj))
  }
  intervals <- if (is.null(fold$level)) list(PI = FALSE) else list(level = fold$level)
  simulation <- fold$options[intersect(names(fold$options), ets_simulation_options)]
  result <- do.call(forecast::forecast, c(list(fit, h = max(fold$steps)), intervals, simulation))
  at_steps <- function(bounds) if (!is.null(bounds)) as.matrix(bounds)[fold$steps, , drop = FALSE]
  list(mean = as.numeric(result$mean)[fold$steps],
       lower = at_steps(result$lower), upper = at_steps(result$upper))
}

ets_describe <- function(fit) {
  list(method = as.character(fit), params = c(coef(fit), lambda = as.numeric(fit$lambda)),
       fitted = as.numeric(fitted(fit)), residuals = as.numeric(residuals(fit)),
       loglik = fit$loglik, aic = fit[["aic"]], aicc = fit$aicc, bic = fit$bic, sigma2 = fit$sigma2)
}

families$ets <- list(
  fit = function(fold) {
    y <- fold$train
    do.call(forecast::ets, c(list(quote(y)), ets_fit_options(fold)))
  },
  forecast = ets_forecast,
  describe = ets_describe
)

# A shorthand fits and forecasts in one call. Only its model is kept, so the random numbers that its
# own forecast draws are put back: the intervals then equal those of one plain call after set.seed.
ets_shorthand <- function(name) {
  fit <- function(fold) {
    y <- fold$train
    stream <- get(".Random.seed", envir = globalenv())
    on.exit(assign(".Random.seed", stream, envir = globalenv()))
    shorthand <- getExportedValue("forecast", name)
    do.call(shorthand, c(list(quote(y), h = 1, PI = FALSE), ets_fit_options(fold)))$model
  }
  list(fit = fit, forecast = ets_forecast, describe = ets_describe)
}

families$ses <- ets_shorthand("ses")
families$holt <- ets_shorthand("holt")
families$hw <- ets_shorthand("hw")
