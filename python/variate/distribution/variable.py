"""What a subclass of Transform gives as its `_domain`, as in Paddle."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variable:
    is_discrete: bool = False
    event_rank: int = 0


class Real(Variable):
    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank)


class Positive(Variable):
    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank)


class Independent(Variable):
    def __init__(self, base: Variable, reinterpreted_batch_rank: int) -> None:
        super().__init__(base.is_discrete, base.event_rank + reinterpreted_batch_rank)


real, positive = Real(), Positive()
