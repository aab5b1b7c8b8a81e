"""The loops of a MindIR model, which has them only as functions that end in calls of each other."""

from collections.abc import Collection, Mapping, Sequence


class Jumps:
    """`callees` says which functions each can end in. A loop is named by the heads of those around it, then its own."""

    def __init__(self, callees: Mapping[str, Sequence[str]]) -> None:
        self._callees = callees
        choosing = (name for name, targets in callees.items() if len(targets) > 1)
        self.heads = frozenset(name for name in choosing if name in self._reached(name, ()))
        """The functions that choose a way, and can come back to themselves."""

    def _reached(self, start: str, barriers: Collection[str]) -> set[str]:
        found, pending = set(), list(self._callees[start])
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += () if name in barriers else self._callees[name]
        return found

    def cycle(self, heads: Sequence[str]) -> frozenset[str]:
        """The functions of a loop. There are none if its head comes back only through an outer one's."""
        inside = self._reached(heads[-1], heads) - set(heads[:-1])
        return frozenset(name for name in inside if heads[-1] in self._reached(name, heads))

    def dead_ends(self, heads: Sequence[str]) -> frozenset[str]:
        """Those of its functions from which the only way out is by another turn."""
        cycle = self.cycle(heads)
        return frozenset(name for name in cycle if name == heads[-1] or self._reached(name, heads) <= cycle)
