"""Neural networks that forecast: R's `nnetar`, and `nnet` with a network for each step."""
