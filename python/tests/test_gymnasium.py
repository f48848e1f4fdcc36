"""The package on the practice sites. tests/cli/env.rs runs these with the command that it has built."""

import csv
import json
import math
import subprocess
import sys
import time
import unittest
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
from gymnasium.utils.env_checker import check_env
from PIL import Image
from websockets.exceptions import InvalidStatus

import coact

OPEN_MY_CART = 1001
FORKS_AND_WAITS = """
import os, sys, coact
server = coact.Server(task_ids=1001)
if os.fork():
    print(server.url, flush=True)
sys.stdin.read()
"""


def open_cart(elements: list[dict[str, Any]]) -> str:
    return f"click [{next(e['id'] for e in elements if e['role'] == 'link' and 'cart' in e['name'].lower())}]"


def is_listening(url: str) -> bool:
    try:
        coact.Env(server=url).close()
    except coact.Error as error:
        return isinstance(error.__cause__, InvalidStatus) and error.__cause__.response.status_code == 401
    return True


class Package(unittest.TestCase):
    def test_the_checker_passes_with_no_warning(self) -> None:
        with gymnasium.make("coact/Browser-v0", task_ids="1000-1003") as env, warnings.catch_warnings():
            warnings.simplefilter("error")
            check_env(env.unwrapped)

    def test_a_picture_is_an_array_and_a_limit_truncates(self) -> None:
        with coact.Env(task_ids=OPEN_MY_CART, observation="marks+compact", max_steps=1) as env:
            seen, _ = env.reset()
            self.assertIn(seen, env.observation_space)
            self.assertGreater(seen["screenshot"].std(), 0)
            self.assertEqual(env.step("scroll [down]")[1:4], (0.0, False, True))
            self.assertRaisesRegex(coact.Error, "reset first", env.step, "stop []")

    def test_a_tasks_pictures_and_window_fit_the_spaces(self) -> None:
        with TemporaryDirectory() as folder:
            Image.new("RGB", (30, 20), "red").save(f"{folder}/red.png", "JPEG")
            plain = {"task_id": 1, "sites": ["map"], "practice": True, "intent": "Look.", "start_url": "__MAP__"}
            plain["eval"] = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "red"}}
            phone = plain | {"task_id": 2, "image": "red.png", "viewport_size": {"width": 430, "height": 932}}
            Path(folder, "tasks.json").write_text(json.dumps([plain, phone]))
            with coact.Env(tasks=f"{folder}/tasks.json", observation="screenshot") as env:
                seen, info = env.reset(options={"task_id": 2})
                self.assertIn(seen, env.observation_space)
                self.assertEqual((seen["screenshot"].shape, info["pictures"][0].shape), ((932, 1280, 3), (20, 30, 3)))
                self.assertEqual([seen["screenshot"][900, 400].any(), seen["screenshot"][:, 430:].any()], [True, False])

    def test_a_vector_plays_a_recorded_run_to_its_end(self) -> None:
        with TemporaryDirectory() as out:
            envs = coact.VectorEnv(2, task_ids=OPEN_MY_CART, trials=3, out=out)
            self.addCleanup(envs.close)
            seen, infos = envs.reset()
            self.assertIn(seen, envs.observation_space)
            _, rewards, terminated, _, _ = envs.step([open_cart(infos["elements"][0]), "stop []"])
            self.assertEqual((list(rewards), list(terminated)), ([0, 0], [False, True]))
            _, rewards, terminated, _, _ = envs.step(["stop []", "ignored"])
            self.assertEqual((list(rewards), list(terminated)), ([1, 0], [True, False]))
            self.assertEqual(list(envs.step(["ignored", "stop []"])[4]["idle"]), [True, False])
            self.assertRaises(coact.NoEpisodeLeft, envs.step, ["", ""])
            envs.close()
            rows = csv.DictReader(Path(out, "episodes.csv").read_text().splitlines())
            self.assertEqual(sorted(row["status"] for row in rows), ["failure", "failure", "success"])

    def test_an_error_in_a_vector_is_raised_and_spares_the_others(self) -> None:
        envs = coact.VectorEnv(2, task_ids=OPEN_MY_CART, jobs=1)
        self.addCleanup(envs.close)
        self.assertRaisesRegex(coact.Error, "--jobs", envs.reset)
        with self.assertRaises(coact.Error) as raised:
            envs.step(["scroll [down]"] * 2)
        assert raised.exception.batch
        self.assertEqual(sorted(map(math.isnan, raised.exception.batch[1])), [False, True])

    def test_a_server_that_cannot_start_is_an_error(self) -> None:
        self.assertRaisesRegex(coact.Error, "exit code 2", coact.Env, tasks="absent.json")

    def test_the_server_ends_when_python_is_killed_although_a_fork_lives_on(self) -> None:
        command = [sys.executable, "-c", FORKS_AND_WAITS]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as python:
            assert python.stdout
            url = python.stdout.readline().strip()
            self.assertTrue(is_listening(url))
            python.kill()
            deadline = time.monotonic() + 60
            while is_listening(url):
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)
