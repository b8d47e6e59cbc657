source("helper.R")

weighted <- function(x) {
  values <- x * weight()
  warning("a rough answer")
  list(values = values, missing = NA_real_)
}
