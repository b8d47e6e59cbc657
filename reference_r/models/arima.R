# Arima. auto_arima.R shares the forecast and the description.

# The same coefficients and variance, with the state run on to the origin.
arima_moved_on <- function(fit, fold) {
  # auto.arima may have left out the first values. It still counts them when it forecasts.
  kept <- seq(length(fold$train) - length(fit$residuals) + 1, length(fold$known))
  y <- ts(fold$known[kept], start = time(fold$known)[kept[1]], frequency = frequency(fold$known))
  fit$x <- window(fold$train, start = start(y))
  moved <- if (is.null(fit$constant) && !is.null(fold$known_xreg)) {
    Arima(y, model = fit, xreg = fold$known_xreg[kept, , drop = FALSE])
  } else {
    Arima(y, model = fit)
  }
  moved$x <- fold$known
  moved$constant <- fit$constant
  moved
}

arima_family <- function(estimator) {
  list(
    fit = function(fold) {
      arguments <- c(list(y = fold$train), r_names(fold$options))
      arguments$xreg <- fold$train_xreg
      arguments$trace <- NULL  # it only prints
      do.call(estimator, arguments)
    },
    forecast = function(fit, fold) {
      if (length(fold$known) > length(fold$train)) fit <- arima_moved_on(fit, fold)
      level <- if (is.null(fold$level)) 95 else fold$level
      result <- forecast(fit, h = max(fold$steps), level = level, xreg = fold$future_xreg)
      list(
        mean = result$mean[fold$steps],
        lower = as.matrix(result$lower)[fold$steps, , drop = FALSE],
        upper = as.matrix(result$upper)[fold$steps, , drop = FALSE]
      )
    },
    describe = function(fit) {
      left_out <- rep(NA, length(fit$x) - length(fit$residuals))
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
