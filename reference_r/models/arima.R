# Arima. auto_arima.R shares all but the estimator.

arima_call <- function(estimator, fold, options) {
  arguments <- c(list(y = fold$train), r_names(options))
  arguments$xreg <- fold$train_xreg
  arguments$trace <- NULL  # it only prints
  do.call(estimator, arguments)
}

# auto.arima leaves out leading missing values, and those that `truncate` cuts off.
arima_left_out <- function(fit) length(fit$x) - length(fit$residuals)

# The same coefficients and variance, on all that is known at the origin.
arima_apply <- function(fit, fold) {
  kept <- seq(arima_left_out(fit) + 1, length(fold$known))
  y <- ts(fold$known[kept], start = time(fold$known)[kept[1]], frequency = frequency(fold$known))
  fit$x <- window(fit$x, start = start(y))
  xreg <- if (is.null(fit$constant)) fold$known_xreg[kept, , drop = FALSE]
  applied <- do.call("Arima", list(y = y, model = fit, xreg = xreg))
  applied$x <- fold$known
  applied
}

arima_family <- function(estimator) {
  list(
    fit = function(fold) arima_call(estimator, fold, fold$options),
    apply = arima_apply,
    forecast = function(fit, fold) {
      is_fresh <- identical(fold$known, fold$train) && identical(fold$known_xreg, fold$train_xreg)
      if (!is_fresh && is.null(fit$constant)) fit <- arima_apply(fit, fold)
      level <- if (is.null(fold$level)) 95 else fold$level
      result <- forecast(fit, h = max(fold$steps), level = level, xreg = fold$future_xreg)
      list(
        mean = result$mean[fold$steps],
        lower = as.matrix(result$lower)[fold$steps, , drop = FALSE],
        upper = as.matrix(result$upper)[fold$steps, , drop = FALSE]
      )
    },
    describe = function(fit) {
      left_out <- rep(NA, arima_left_out(fit))
      criteria <- if (!is.na(fit$aic)) fit[c("aic", "aicc", "bic")]
      c(criteria, list(
        method = as.character(fit), params = c(coef(fit), lambda = as.numeric(fit$lambda)),
        fitted = c(left_out, tail(as.numeric(fitted(fit)), length(fit$residuals))),
        residuals = c(left_out, residuals(fit)), loglik = fit$loglik, sigma2 = fit$sigma2
      ))
    }
  )
}

families$arima <- arima_family("Arima")

# Arima with every coefficient fixed counts none of them. Count those that the first fit estimated.
families$arima$load <- function(fold, params) {
  coefficients <- params[setdiff(names(params), "lambda")]
  options <- fold$options
  estimated <- if (is.null(options$fixed)) length(coefficients) else sum(is.na(options$fixed))
  options$fixed <- unname(coefficients)
  fit <- arima_call("Arima", fold, options)
  n <- sum(!is.na(fit$residuals)) - length(fit$model$Delta)
  k <- estimated + 1
  fit$sigma2 <- sum(fit$residuals^2, na.rm = TRUE) / (n - estimated)
  fit$aic <- fit$aic + 2 * estimated
  fit$aicc <- fit$aic + 2 * k * (k + 1) / (n - k - 1)
  fit$bic <- fit$aic + k * (log(n) - 2)
  fit$fitted <- NULL
  fit
}
