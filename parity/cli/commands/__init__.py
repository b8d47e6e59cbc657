"""A file a command, with `add_arguments(parser)`, and `run(arguments)` for the exit code.

Help must be quick, so these modules reach the library by `parity`'s lazy names, or import late.
"""
