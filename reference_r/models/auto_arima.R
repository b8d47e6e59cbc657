# auto.arima. It returns what Arima does, so the rest is in arima.R.

load_family("arima")

families$auto_arima <- arima_family("auto.arima")
