"""Numbers and switches as six languages write them, and other values written in the same way."""

import math
import re
from dataclasses import dataclass
from typing import Self

_FORM = re.compile(
    r"(?P<sign>[-+]?)(?:(?P<prefix>0[xX])(?P<hex>[\da-fA-F_']*[\da-fA-F])"
    r"|(?P<radix>0[bBoO])?(?P<digits>(?:[\d_']*\d)?(?:\.(?:[\d_']*\d)?)?(?:[eE][-+]?\d+)?))"
    r"(?P<suffix>\w*)",
    re.ASCII,
)
# The suffixes of whole numbers, and those of floats.
_SUFFIXES = {
    "c": (r"[uUlLzZ]{0,3}", r"[fFlL]?"),
    "rust": (r"_?([iu](8|16|32|64|128|size))?", r"_?(f32|f64)?"),
    "java": (r"[lL]?", r"[fFdD]?"),
    "python": ("", ""),
    "javascript": ("n?", ""),
}
_BASES = {"0x": (16, "x"), "0b": (2, "b"), "0o": (8, "o"), "0": (8, "o"), "": (10, "d")}
_LONGEST = 400
_SWITCHES = (("false", "true"), ("False", "True"), ("0", "1"))


@dataclass(frozen=True)
class Literal:
    """A value, and the parts in which it is written."""

    value: bool | int | float
    prefix: str
    digits: str
    suffix: str

    @classmethod
    def read(cls, text: str, syntax: str) -> Self | None:
        if text in (words := _SWITCHES[1 if syntax == "python" else 0]):
            return cls(text == words[1], "", text, "")
        if len(text) > _LONGEST or not (found := _FORM.fullmatch(text)):
            return None
        prefix, digits = found["prefix"] or found["radix"] or "", found["hex"] or found["digits"]
        (whole, real), suffix = _SUFFIXES[syntax], found["suffix"]
        plain = found["sign"] + re.sub("[_']", "", digits)
        try:
            if (prefix or not re.search("[.eE]", digits)) and re.fullmatch(whole, suffix):
                if not prefix and re.match(r"0.", digits) and syntax not in ("rust", "python"):
                    prefix, digits = "0", digits[1:]
                return cls(int(plain, _BASES[prefix.lower()][0]), prefix, digits, suffix)
            if not prefix and re.fullmatch(real, suffix) and math.isfinite(float(plain)):
                return cls(float(plain), prefix, digits, suffix)
        except ValueError:
            pass
        return None

    @property
    def is_whole(self) -> bool:
        return type(self.value) is int

    @property
    def is_switch(self) -> bool:
        return type(self.value) is bool

    def spell(self, value: int | float) -> str:
        """A float has the very digits that a program is given for its gene, so both round alike."""
        if self.is_switch:
            return next(words for words in _SWITCHES if self.digits in words)[int(value)]
        if not self.is_whole:
            return f"{float(value)!r}{self.suffix}"
        size = abs(int(value))
        if self.prefix:
            digits = format(size, _BASES[self.prefix.lower()][1])
            digits = digits.zfill(len(self.digits) if self.digits[0] == "0" else 0)
            digits = digits if self.digits.islower() else digits.upper()
        else:
            digits = f"{size:,}".replace(",", next((c for c in self.digits if c in "_'"), ""))
        return f"{'-' if value < 0 else ''}{self.prefix}{digits}{self.suffix}"
