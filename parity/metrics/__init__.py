"""Each metric once, as row terms and a reduction."""
