# The script to migrate: a neural network forecasts the Treasury spread four months ahead.
# It has a leak, on purpose. docs/migrating.md finds it.

library(nnet)
set.seed(130)

STEP <- 4
WINDOW <- 240

# The last six levels and the last six changes, as they stood STEP months before the target.
inputs_for <- function(target, y) {
  times <- target - STEP - 0:5
  c(y[times], y[times] - y[times - 1])
}

# The WINDOW months before the one to forecast, newest first.
training_targets <- function(n) (n + STEP) - 1:WINDOW

# The forecast of y[n + STEP], made when n months are known.
forecast_spread <- function(y, n) {
  targets <- training_targets(n)
  x <- t(sapply(targets, inputs_for, y = y))
  center <- colMeans(x)
  spread <- apply(x, 2, sd)
  network <- nnet(
    scale(x, center, spread), y[targets],
    size = 7, linout = TRUE, maxit = 1000, trace = FALSE
  )
  drop(predict(network, (inputs_for(n + STEP, y) - center) / spread))
}

backtest_spread <- function(y, origins = 252:530) sapply(origins, forecast_spread, y = y)
