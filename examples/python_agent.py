#!/usr/bin/env python3
"""A toy agent: it clicks the link that shares most words with the objective, and stops.

Run it with `coact run examples/agents.toml --agents python --task-ids 1000`.
"""

import json
import re
import sys
from typing import Any


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def decide(seen: dict[str, Any]) -> dict[str, str]:
    links = [element for element in seen["elements"] if element["role"] == "link"]
    if seen["previous"] is not None or not links:
        return {"action": "stop []"}
    wanted = words(seen["objective"])
    best = max(links, key=lambda link: len(words(link["name"]) & wanted))
    return {"thought": f"{best['name']} looks closest.", "action": f"click [{best['id']}]"}


for line in sys.stdin:
    message = json.loads(line)
    if message["protocol"] != 1:
        sys.exit("this agent speaks version 1 of the protocol")
    print(json.dumps(decide(message)), flush=True)
