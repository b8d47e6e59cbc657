# Calls an R function on a series. The other arguments are named as in R.
on_series <- function(name, values, period, ...) {
  values[is.nan(values)] <- NA
  find <- function(name) get(name, envir = asNamespace("forecast"))
  result <- suppressWarnings(find(name)(ts(values, frequency = period), ...))
  if (inherits(result, "stl")) result <- result$time.series
  if (inherits(result, "acf")) result <- result$acf
  if (inherits(result, "ar")) result <- result$order
  if (inherits(result, "decomposed.ts")) result <- result$figure
  if (inherits(result, "htest")) result <- c(result$statistic, result$p.value)
  as.numeric(result)
}

cross_correlations <- function(x, y) as.numeric(ccf(x, y, plot = FALSE)$acf)

example_series <- function(name) as.numeric(get(name))
