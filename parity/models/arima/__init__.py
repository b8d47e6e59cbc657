"""R's `Arima` and `auto.arima`."""
