"""One file a family: options in, a Fit out."""
