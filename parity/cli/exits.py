"""The exit codes. Other programs rely on the first four."""

FINE = 0
DIFFERENT = 1
BAD_INPUT = 2
NOT_CHECKED = 3
FAULT = 70  # EX_SOFTWARE; Python's own 1 would claim that a check found a difference
INTERRUPTED = 130  # as a shell reports SIGINT
CLOSED_PIPE = 141  # and SIGPIPE

HELP = "Exit codes: 0 fine, 1 a check found a difference, 2 bad input, 3 the check could not run."
