# R's side of each job, as an R user would write it.
# Rscript in_r.R JOB DATA.csv PERIOD prints its best CPU time; with a fourth argument, it runs once.

suppressMessages(library(forecast))

origins_of <- function(y) seq(if (length(y) == 558) 252 else 240, length(y) - 24 - 4)

rolling <- function(y, forecaster) {
  origins <- origins_of(y)
  accuracy(vapply(origins, forecaster, 0), as.numeric(y)[origins + 4])
}

rolling_ets <- function(y) {
  rolling(y, function(origin) {
    train <- ts(y[(origin - 239):origin], frequency = frequency(y))
    forecast(ets(train, "AAN", damped = TRUE), h = 4, PI = FALSE)$mean[4]
  })
}

rolling_network <- function(y) {
  y <- as.numeric(y)
  inputs <- cbind(embed(c(rep(NA, 5), y), 6), embed(c(rep(NA, 6), diff(y)), 6))
  set.seed(130)
  rolling(y, function(origin) {
    targets <- origin:max(origin - 239, 11)
    x <- inputs[targets - 4, ]
    center <- colMeans(x)
    spread <- apply(x, 2, sd)
    fit <- nnet::nnet(
      scale(x, center, spread), y[targets], size = 7, linout = TRUE, maxit = 1000, trace = FALSE
    )
    predict(fit, scale(inputs[origin, , drop = FALSE], center, spread))[1]
  })
}

candidates <- list(
  naive, snaive, function(y, h) forecast(tslm(y ~ trend), h = h),
  function(y, h) forecast(ets(y, "ANN"), h = h, PI = FALSE),
  function(y, h) forecast(ets(y, "AAN", damped = FALSE), h = h, PI = FALSE),
  function(y, h) forecast(ets(y, "AAN", damped = TRUE), h = h, PI = FALSE),
  function(y, h) forecast(ets(y, "AAA", damped = FALSE), h = h, PI = FALSE),
  function(y, h) forecast(ets(y, "MAM", damped = FALSE), h = h, PI = FALSE),
  function(y, h) forecast(auto.arima(y), h = h)
)

fold_errors <- function(forecaster, y) {
  sapply(length(y) - c(36, 24, 12), function(origin) {
    y[origin + 1:12] - forecaster(ts(y[1:origin], frequency = frequency(y)), 12)$mean
  })
}

jobs <- list(
  naive = function(y) naive(y, h = 12),
  tslm = function(y) forecast(tslm(y ~ trend), h = 12),
  ets = function(y) forecast(ets(y), h = 12),
  airline = function(y) forecast(Arima(y, c(0, 1, 1), c(0, 1, 1)), h = 12),
  auto_arima = function(y) forecast(auto.arima(y), h = 12),
  nnetar = function(y) forecast(nnetar(y), h = 12),
  stlf = function(y) stlf(y, h = 12),
  thetaf = function(y) thetaf(y, h = 12),
  stl = function(y) stl(y, "periodic"),
  diagnose = function(y) {
    list(
      acf(y, plot = FALSE), pacf(y, plot = FALSE), findfrequency(y), ndiffs(y), nsdiffs(y),
      lapply(list(y, log(y)), function(x) Box.test(remainder(stl(x, "periodic")), 24, "Ljung"))
    )
  },
  select = function(y) {
    scores <- sapply(candidates, function(each) mean(fold_errors(each, y)^2))
    candidates[[which.min(scores)]](y, 12)
  },
  rolling_ets = rolling_ets,
  rolling_network = rolling_network,
  study = function(y) list(rolling(y, function(origin) y[origin]), rolling_ets(y), rolling_network(y)),
  cross_validation = function(y) fold_errors(function(y, h) forecast(ets(y), h = h, PI = FALSE), y)
)

arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
all_series <- lapply(split(data$y, data$unique_id), ts, frequency = as.integer(arguments[3]))
work <- function() lapply(all_series, jobs[[arguments[1]]])

if (length(arguments) > 3) {
  print(work())
} else {
  # R's clock counts milliseconds, so a quick job is repeated inside one reading.
  cpu <- function(repeats) sum(system.time(for (i in seq_len(repeats)) work())[1:2]) / repeats
  times <- cpu(1)
  if (times < 1.5) times <- replicate(3, cpu(ceiling(0.2 / max(cpu(1), 0.001))))
  cat(min(times), "\n")
}
