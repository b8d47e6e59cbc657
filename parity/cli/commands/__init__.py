"""A file a command, each with `add_arguments(parser)` and `run(arguments)`, which gives the exit code.

Help must be quick, so these modules reach the library through `parity`'s lazy names, or import late.
"""
