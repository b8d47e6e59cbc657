value_of <- function(code) eval(parse(text = code), globalenv())
echo <- function(x) x

# TRUE if x is what the code gives, bit for bit; otherwise what x is.
is_value_of <- function(x, code) {
  same <- identical(x, value_of(code), num.eq = FALSE)
  same || return(paste(deparse(x, control = "all"), collapse = ""))
}

forecast_again <- function(made) forecast::forecast(made$model, h = 3)$mean
call_it <- function(f, x) f(x)
