"""What collective operations share."""


class ReduceOp:
    """How a collective combines the values of the ranks."""

    SUM = "sum"
    MAX = "max"
    MIN = "min"
    PROD = "prod"
