"""The names of the compass points."""

import re

# Clockwise from north. "b" stands for "by".
POINTS = (
    *("N", "NbE", "NNE", "NEbN", "NE", "NEbE", "ENE", "EbN"),
    *("E", "EbS", "ESE", "SEbE", "SE", "SEbS", "SSE", "SbE"),
    *("S", "SbW", "SSW", "SWbS", "SW", "SWbW", "WSW", "WbS"),
    *("W", "WbN", "WNW", "NWbW", "NW", "NWbN", "NNW", "NbW"),
)
_TURNS = {point.lower(): index / len(POINTS) for index, point in enumerate(POINTS)}


def compass_turns(text: str) -> float | None:
    """Return the share of a turn from north to a point such as "NNE" or "south-west", or None."""
    initials = re.sub("north|east|south|west|by", lambda word: word[0][0], text.lower())
    return _TURNS.get(re.sub(r"[\s._-]", "", initials))
