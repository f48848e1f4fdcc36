"""coact's web tasks as a Gymnasium environment. See docs/gymnasium.md."""

import gymnasium

from ._env import Env
from ._errors import Error, Fault, NoEpisodeLeft, SiteHeld
from ._server import Server
from ._vector import VectorEnv

__all__ = ["Env", "Error", "Fault", "NoEpisodeLeft", "Server", "SiteHeld", "VectorEnv"]

gymnasium.register("coact/Browser-v0", entry_point="coact:Env", vector_entry_point="coact:VectorEnv")
