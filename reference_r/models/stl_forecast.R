# forecast::stlf. With frozen parameters the known data is decomposed anew, as stlm(model =) does,
# and only the model of the seasonally adjusted series stays as it was fitted.

stlf_level <- function(fold) if (is.null(fold$level)) c(80, 95) else fold$level

# A function that forecasts an adjusted series by `model`, with nothing estimated.
stlf_frozen_forecaster <- function(model, fold) {
  function(x, h, level) {
    if (is.ets(model)) {
      forecast(ets(na.interp(x), model = model, use.initial.values = TRUE), h = h, level = level)
    } else if (is.Arima(model)) {
      refit <- Arima(x, model = model, xreg = fold$known_xreg)
      forecast(refit, h = h, level = level, xreg = fold$future_xreg)
    } else {
      latest <- rwf(x, h = 1)$model
      model$future <- latest$future
      result <- forecast(model, h = h, level = level)
      result$fitted <- latest$fitted + model$par$drift
      result
    }
  }
}

stlf_rerun <- function(model, lambda, fold) {
  options <- r_names(fold$options)
  y <- if (is.null(lambda)) fold$known else BoxCox(fold$known, lambda)
  settings <- options[intersect(names(options), c("s.window", "t.window", "robust"))]
  forecast(
    do.call(mstl, c(list(quote(y)), settings)),
    forecastfunction = stlf_frozen_forecaster(model, fold), h = max(fold$steps),
    level = stlf_level(fold), lambda = lambda, biasadj = isTRUE(options$biasadj)
  )
}

# stlf fits and forecasts in one call. Any random numbers that it draws are put back, and count as
# drawn only when that forecast is used.
stlf_aside <- function(call) {
  before <- get(".Random.seed", envir = globalenv())
  on.exit(assign(".Random.seed", before, envir = globalenv()))
  result <- call
  result$stream <- get(".Random.seed", envir = globalenv())
  result
}

families$stl_forecast <- list(
  fit = function(fold) {
    y <- fold$train
    arguments <- c(list(quote(y), h = max(fold$steps), level = stlf_level(fold)), r_names(fold$options))
    arguments$xreg <- fold$train_xreg
    arguments$newxreg <- fold$future_xreg
    stlf_aside(do.call(forecast::stlf, arguments))
  },
  forecast = function(fit, fold) {
    if (identical(fold$known, fold$train)) {
      assign(".Random.seed", fit$stream, envir = globalenv())
    } else {
      fit <- stlf_rerun(fit$model, fit$lambda, fold)
    }
    baseline_steps(fit, fold$steps)
  },
  describe = function(fit) {
    model <- fit$model
    has_likelihood <- is.ets(model) || is.Arima(model)
    params <- if (has_likelihood) coef(model) else if (model$par$includedrift) c(drift = model$par$drift)
    list(
      method = fit$method, params = c(params, lambda = as.numeric(fit$lambda)),
      fitted = fit$fitted, residuals = fit$residuals, sigma2 = model$sigma2,
      loglik = model$loglik, aic = model[["aic"]], aicc = model$aicc, bic = model$bic
    )
  },
  apply = function(fit, fold) stlf_aside(stlf_rerun(fit$model, fit$lambda, fold))
)
