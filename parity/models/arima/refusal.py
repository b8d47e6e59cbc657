"""How a stage of an ARIMA fit gives up."""


class Refusal(Exception):
    """`reason` completes "Cannot fit MODEL to SERIES: ", and ends with the fix."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(cause, reason)
        self.cause = cause
        self.reason = reason
