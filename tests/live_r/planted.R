# Small pieces of a forecasting script. test_planted_mistakes.py ports each rightly and wrongly.

spread <- function(y) sd(y)
variance <- function(y) var(y)
standardised <- function(y) as.numeric(scale(y))
mape <- function(y) 100 * mean(abs(diff(y) / y[-1]))
errors <- function(y) y[-1] - y[-length(y)]
window_of <- function(y) y[5:16]
peak <- function(y) which.max(y)
lags <- function(y) embed(y, 3)
by_year <- function(y) matrix(y[1:24], nrow = 12)
correlations <- function(y) cor(embed(y, 2), embed(y^2, 2))
seasonal_change <- function(y) diff(y, 12)
mean_with_gaps <- function(y) mean(replace(y, 3, NA), na.rm = TRUE)
moving_average <- function(y) as.numeric(stats::filter(y, rep(1 / 3, 3)))
robust_spread <- function(y) mad(y)
ranks <- function(y) rank(round(y))
lag_one <- function(y) acf(y, 1, plot = FALSE)$acf[2]
trend <- function(y) unname(coef(lm(y ~ seq_along(y))))
logged <- function(y) log(y)
third <- function(y) y / 3
upper_bound <- function(y) mean(y) + qnorm(0.975) * sd(y)
smoothed <- function(y) as.numeric(fitted(forecast::ses(y, alpha = 0.3, initial = "simple")))
weights <- function(y) {
  set.seed(130)
  runif(length(y), -0.7, 0.7)
}

naive_forecast <- function(y) forecast::naive(y, h = 3)
pastes_back <- function(text, value) identical(eval(str2lang(text)), value)
