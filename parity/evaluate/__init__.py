"""The backtest, its result, selection and leak finding."""
