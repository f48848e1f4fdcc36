"""One environment."""

import os
from contextlib import ExitStack
from typing import Any

import gymnasium

from . import _spaces
from ._connection import Connection
from ._server import TOKEN_VARIABLE, Server
from ._spaces import Observation

Step = tuple[Observation, float, bool, bool, dict[str, Any]]

#: The other endings are the harness's limits.
TERMINAL = ("answered", "page_ended")


class Env(gymnasium.Env[Observation, str]):
    """Web tasks in a browser. An action is text, as `click [12]`, and the last step's reward is 1 or 0.

    It starts a `Server` with `config` and `flags`, unless `server` is one, or the address of one.
    """

    def __init__(
        self, config: str | os.PathLike[str] | None = None, *, server: Server | str | None = None, **flags: Any
    ) -> None:
        if server and (config or flags):
            raise TypeError("a config and flags are for a server that is yet to start; give them to that one")
        with ExitStack() as stack:
            self.server = server or stack.enter_context(Server(config, **flags))
            if isinstance(self.server, str):
                self._connection = Connection(self.server, os.environ.get(TOKEN_VARIABLE, "").strip())
            else:
                self._connection = Connection(self.server.url, self.server.token)
            stack.callback(self._connection.close)
            state = self._state()
            width, height = state["window"]
            self._screen: _spaces.Screen = (height, width, 3) if state["has_screenshots"] else None
            self._opened = stack.pop_all()
        self.observation_space = _spaces.observation_space(self._screen)
        self.action_space = _spaces.AnyText()
        self._is_seeded = False

    @property
    def episodes_left(self) -> int | None:
        """How many the run that `out` records has yet to hand out. With no `out` there is no end."""
        left: int | None = self._state()["episodes_left"]
        return left

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options` may name a `task_id` and a `trial`. A seed draws the rest; with none, tasks come in turn."""
        self._send_reset(seed, options)
        observation, *_, info = self._receive()
        return observation, info

    def step(self, action: str) -> Step:
        self._send_step(action)
        return self._receive()

    def close(self) -> None:
        self._opened.close()

    def _state(self) -> dict[str, Any]:
        self._connection.send("state", {})
        return self._connection.receive()

    def _send_reset(self, seed: int | None, options: dict[str, Any] | None) -> None:
        super().reset(seed=seed)
        self._is_seeded |= seed is not None
        drawn = {"seed": self.np_random.integers(2**32)} if self._is_seeded else {}
        # This client never hangs up, so it needs no placeholder for a slow reply.
        self._connection.send("reset", {**drawn, **(options or {}), "patience": None})

    def _send_step(self, action: str) -> None:
        self._connection.send("step", {"action": action})

    def _receive(self) -> Step:
        reply = self._connection.receive()
        page, done, about = reply["observation"], reply["done"], reply["metadata"]
        info = {**about, "task_id": str(about["task_id"])}
        # It is new each time, and the same seed must give the same info.
        del info["episode_id"]
        info |= {"elements": page["elements"], "previous_failed": page["previous_failed"]}
        if pictures := page.get("pictures"):
            info["pictures"] = [_spaces.pixels(picture) for picture in pictures]
        reward = reply["reward"] or 0.0
        terminated = done and about["stop_reason"] in TERMINAL
        return _spaces.observation(page, self._screen), reward, terminated, done and not terminated, info

    def _blank(self) -> Observation:
        return _spaces.observation({}, self._screen)
