"""Regression with ARIMA errors, on four sets of coefficients at a time."""
