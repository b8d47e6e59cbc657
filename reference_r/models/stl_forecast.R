# forecast::stlf. With frozen parameters the known data is decomposed anew, as stlm(model =) does,
# and only the model of the seasonally adjusted series stays as it was fitted.

stlf_level <- function(fold) if (is.null(fold$level)) c(80, 95) else fold$level

# A function that forecasts an adjusted series by `model`, with nothing estimated.
stlf_frozen_forecaster <- function(model, fold) {
  function(x, h, level) {
    if (is.ets(model)) {
      forecast(ets(na.interp(x), model = model, use.initial.values = TRUE), h = h, level = level)
    } else if (is.Arima(model)) {
      fold$known <- x
      if (is.null(model$constant)) model <- load_family("arima")$apply(model, fold)
      forecast(model, h = h, level = level, xreg = fold$future_xreg)
    } else {
      latest <- rwf(x, h = 1, drift = model$par$includedrift)
      model$future <- latest$model$future
      result <- forecast(model, h = h, level = level)
      result$method <- latest$method
      result$fitted <- fitted(rwf(x, h = 1)) + model$par$drift
      result
    }
  }
}

stlf_decomposition <- function(fold, lambda) {
  y <- if (is.null(lambda)) fold$known else BoxCox(fold$known, lambda)
  settings <- fold$options[intersect(names(fold$options), c("s_window", "t_window", "robust"))]
  do.call(mstl, c(list(quote(y)), r_names(settings)))
}

stlf_rerun <- function(model, lambda, fold, forecaster = stlf_frozen_forecaster(model, fold)) {
  forecast(
    stlf_decomposition(fold, lambda),
    forecastfunction = forecaster, h = max(fold$steps),
    level = stlf_level(fold), lambda = lambda, biasadj = isTRUE(fold$options$biasadj)
  )
}

# The adjusted series' model with given parameters, as that model's own family loads it.
stlf_loaded_model <- function(fold, params, lambda) {
  adjusted <- seasadj(stlf_decomposition(fold, lambda))
  method <- c(fold$options$method, "ets")[1]
  own <- fold$options[intersect(names(fold$options), c("damped", "allow_multiplicative_trend"))]
  if (method == "ets") {
    adjusted <- na.interp(adjusted)
    own$model <- c(fold$options$etsmodel, "ZZN")[1]
  }
  fold[c("train", "known", "options")] <- list(adjusted, adjusted, own)
  family <- load_family(if (method == "rwdrift") "drift" else method)
  loaded <- family$load(fold, params)
  if (is.ets(loaded)) loaded else loaded$model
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
    arguments <- c(list(quote(y), h = max(fold$steps)), r_names(fold$options))
    arguments$level <- stlf_level(fold)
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
    is_walk <- !is.ets(model) && !is.Arima(model)
    params <- if (!is_walk) coef(model) else if (model$par$includedrift) c(drift = model$par$drift)
    list(
      method = fit$method, params = c(params, lambda = as.numeric(fit$lambda)),
      fitted = fit$fitted, residuals = fit$residuals, sigma2 = model$sigma2,
      loglik = model$loglik, aic = model[["aic"]], aicc = model$aicc, bic = model$bic
    )
  },
  apply = function(fit, fold) stlf_aside(stlf_rerun(fit$model, fit$lambda, fold)),
  load = function(fold, params) {
    lambda <- if ("lambda" %in% names(params)) params[["lambda"]]
    params <- params[names(params) != "lambda"]
    model <- stlf_loaded_model(fold, params, lambda)
    if (!is.ets(model)) return(stlf_aside(stlf_rerun(model, lambda, fold)))
    # A loaded ETS model already lies on this data, and a rerun would change its variance.
    model$method <- as.character(model)
    as_loaded <- function(x, h, level) forecast(model, h = h, level = level)
    stlf_aside(stlf_rerun(model, lambda, fold, as_loaded))
  }
)
