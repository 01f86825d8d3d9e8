"""Writing a number the way that its neighbours are written."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
SIGNIFICANT = 6  # digits, where there is no neighbour to follow


def commonest(values: Iterable[T], default: T) -> T:
    counts = Counter(values)
    return max(counts, key=counts.__getitem__, default=default)


class Style:
    """The decimals, decimal mark, thousands, exponent, minus sign and any symbol that `cells` have."""

    def __init__(self, cells: Iterable[str], mark: str = ".") -> None:
        point = re.escape(mark)
        parts = re.compile(
            rf"(?P<before>[^\d{point}]*)(?=\S*\d)(?P<whole>(?:\d+(?:(?P<group>[^\deE{point}])\d{{3}})*)?)"
            rf"(?:{point}(?P<fraction>\d*))?(?:(?P<e>[eE])(?P<power>[-+]?\d{{1,3}}))?(?P<after>\D*)"
        )
        found = [match for cell in cells if (match := parts.fullmatch(cell))]
        self.mark, self.known = mark, bool(found)
        self.exponent = commonest((match["e"] for match in found), None)
        self.group = commonest((match["group"] for match in found if len(match["whole"]) > 3), None) or ""
        decimals = sorted(
            max(0, len(match["fraction"] or "") - (0 if self.exponent else int(match["power"] or 0)))
            for match in found
            if match["e"] or not self.exponent
        ) or [0]
        # One 0.30000000000000004 does not set the precision, and 12.0 is still a whole number.
        self.fewest, self.most = decimals[0], decimals[len(decimals) * 19 // 20]
        self.whole = all(not (match["e"] or (match["fraction"] or "").strip("0")) for match in found)
        self.most = self.most or (0 if self.whole else decimals[-1])
        frames: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
        for match in found:
            frame = match["before"], match["after"]
            frames[bool(re.search("[-−(]", "".join(frame)))].append(frame)
        unsigned = [(re.sub("[-−(]", "", a), re.sub("[-−)]", "", b)) for a, b in frames[True][:1]]
        self.positive = commonest(frames[False] or unsigned, ("", ""))
        self.negative = commonest(frames[True], ("-" + self.positive[0].lstrip("'+"), self.positive[1]))

    def write(self, value: float) -> str:
        size = abs(float(value))
        if not self.known:
            digits = f"{size:.{SIGNIFICANT}g}"
        elif self.exponent:
            digits = f"{size:.{self.most}{self.exponent}}"
        else:
            whole, _, fraction = f"{round(size) if self.whole else size:_.{self.most}f}".partition(".")
            digits = f"{whole}.{fraction.rstrip('0').ljust(self.fewest, '0')}".rstrip(".")
        before, after = self.negative if value < 0 and float(digits) else self.positive
        return before + digits.replace(".", self.mark).replace("_", self.group) + after
