"""Values as they cross from and to Layover: null, or a letter for the type and then PostgreSQL's spelling."""

import json
import math
import re
import uuid
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, Callable, Dict, Optional

Message = Dict[str, Any]
Coded = Optional[str]

_CLOCK = re.compile(r"(.*\d\d:\d\d:\d\d)(?:\.(\d+))?([+-]\d\d)?(:.*)?")
_INTERVAL = re.compile(r"(?:([+-]?\d+) days? ?)?(?:([+-])?(\d+):(\d\d):(\d\d)(?:\.(\d{1,6}))?)?")
_UNFIT_FOR_TEXT = re.compile("[\x00\ud800-\udfff]")


def _iso(text: str) -> str:
    """Before 3.11, Python reads only six digits of a second and an offset with its minutes."""
    parts = _CLOCK.fullmatch(text)
    if parts is None:
        raise ValueError(text)
    start, fraction, hours, minutes = parts.groups()
    return start + "." + (fraction or "").ljust(6, "0") + (hours + (minutes or ":00") if hours else "")


def _interval(text: str) -> timedelta:
    parts = _INTERVAL.fullmatch(text)
    if parts is None:
        raise ValueError(text)
    days, sign, hours, minutes, seconds, fraction = parts.groups("0")
    clock = timedelta(hours=int(hours), minutes=int(minutes), seconds=int(seconds),
                      microseconds=int(fraction.ljust(6, "0")))
    return timedelta(days=int(days)) + (-clock if sign == "-" else clock)


def parse_json(text: str) -> Any:
    return json.loads(text, parse_float=Decimal)


_READERS: Dict[str, Callable[[str], Any]] = {
    "i": int,
    "d": Decimal,
    "f": float,
    "b": lambda text: text == "t",
    "x": lambda text: bytes.fromhex(text[2:]),
    "j": parse_json,
    "D": date.fromisoformat,
    "T": lambda text: datetime.fromisoformat(_iso(text)),
    "Z": lambda text: datetime.fromisoformat(_iso(text)),
    "t": lambda text: time.fromisoformat(_iso(text)),
    "I": _interval,
}


def decode(coded: Coded) -> Any:
    """What Python has no value for, such as the date "infinity" or an interval of months, stays text."""
    if coded is None:
        return None
    if coded[0] == "s":
        return coded[1:]
    try:
        return _READERS[coded[0]](coded[1:])
    except (ValueError, OverflowError):
        return coded[1:]


def encode(value: Any) -> Coded:
    if value is None:
        return None
    if isinstance(value, str):
        return encode(value.encode("utf-8", "surrogatepass")) if _UNFIT_FOR_TEXT.search(value) else "s" + value
    if isinstance(value, bool):
        return "bt" if value else "bf"
    if isinstance(value, int):
        return "i" + str(int(value))
    if isinstance(value, Decimal):
        return "d" + format(value, "f")
    if isinstance(value, float):
        return "f" + (repr(value) if math.isfinite(value) else str(Decimal(value)))
    if isinstance(value, datetime):
        return ("T" if value.utcoffset() is None else "Z") + value.isoformat(" ")
    if isinstance(value, (date, time)):
        return ("D" if isinstance(value, date) else "t") + value.isoformat()
    if isinstance(value, timedelta):
        size = abs(value)
        minutes, seconds = divmod(size.days * 86400 + size.seconds, 60)
        return "I%s%02d:%02d:%02d.%06d" % ("-" * (value != size), *divmod(minutes, 60), seconds, size.microseconds)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return "x\\x" + value.hex()
    if isinstance(value, uuid.UUID):
        return "s" + str(value)
    if isinstance(value, (dict, list, tuple)):
        return "j" + _json(value)
    raise TypeError("a %s is no value that can be stored" % type(value).__name__)


def _json(value: Any) -> str:
    """The standard library would turn a Decimal into a float."""
    if isinstance(value, dict):
        return "{" + ", ".join(_json(str(key)) + ": " + _json(item) for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_json, value)) + "]"
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if isinstance(value, (date, time)):
        return '"' + value.isoformat() + '"'
    escaped = isinstance(value, str) and _UNFIT_FOR_TEXT.search(value) is not None
    return json.dumps(value, ensure_ascii=escaped, allow_nan=False)


def decode_all(coded: Dict[str, Coded]) -> Dict[str, Any]:
    return {name: decode(value) for name, value in coded.items()}


def changes(before: Dict[str, Coded], after: Dict[str, Any]) -> Dict[str, Coded]:
    """The entries that are new or have another value. The others need not cross back, and so cannot be respelt."""
    changed: Dict[str, Coded] = {name: None for name in before if name not in after}
    for name, value in after.items():
        coded = encode(value)
        if name not in before or (coded != before[name] and coded != encode(decode(before[name]))):
            changed[str(name)] = coded
    return changed


def describe(error: BaseException) -> str:
    return ascii(error) if _UNFIT_FOR_TEXT.search(str(error)) else ": ".join(filter(None, (type(error).__name__, str(error))))
