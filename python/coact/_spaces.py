"""The spaces of observations and actions, and an observation from the server's message."""

import base64
import io
from typing import Any

import numpy as np
from gymnasium import spaces
from PIL import Image

Observation = dict[str, Any]
#: The shape of a screenshot, if the run has any.
Screen = tuple[int, int, int] | None

TEXTS = ("objective", "url", "observation", "previous")


class AnyText(spaces.Text):
    """Every string, as a page can hold any character. Samples are short words."""

    def __init__(self) -> None:
        super().__init__(max_length=20, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "AnyText()"


def observation_space(screen: Screen) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {name: AnyText() for name in TEXTS}
    if screen:
        parts["screenshot"] = spaces.Box(0, 255, screen, np.uint8)
    return spaces.Dict(parts)


def pixels(file: str) -> np.ndarray[Any, Any]:
    """Of a picture in Base64, or in a `data:` URL."""
    return np.array(Image.open(io.BytesIO(base64.b64decode(file.rpartition(",")[2]))).convert("RGB"))


def observation(page: dict[str, Any], screen: Screen) -> Observation:
    """The screenshot is black beyond a task's smaller window, and all over while a dialog is open."""
    seen: Observation = {name: page.get(name) or "" for name in TEXTS}
    if screen:
        seen["screenshot"] = np.zeros(screen, np.uint8)
        if png := page.get("screenshot"):
            shown = pixels(png)
            seen["screenshot"][: shown.shape[0], : shown.shape[1]] = shown
    return seen
