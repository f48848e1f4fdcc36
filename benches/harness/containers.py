"""How long jobs wait for a clean site: with copies that coact keeps ready, and with a `reset` that recreates one."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from measures import BROWSER, print_head, print_row
from with_coact import PROGRAM

JOBS = 2
TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "coact/tools")
SLOW = """
[sites.app]
image = "coact-mediawiki"
command = "sleep 6; exec php -S 0.0.0.0:80 -t /tmp"
"""
RECREATED = """
[sites.wiki]
url = "http://127.0.0.1:8099"
reset = "docker rm --force wiki; docker run --detach --name wiki --publish 127.0.0.1:8099:80 installed"
"""


@contextmanager
def engine(folder: Path) -> Iterator[None]:
    """A Docker of its own, which has the MediaWiki example."""
    os.environ |= {"DOCKER_HOST": f"unix://{folder}/socket", "XDG_CACHE_HOME": str(folder), "CHROMIUM": BROWSER}
    with subprocess.Popen(["scripts/engine", "docker", folder], stderr=subprocess.DEVNULL) as daemon:
        try:
            while not (folder / "socket").exists() and daemon.poll() is None:
                time.sleep(0.1)
            shell(f"docker load --input {TOOLS}/mediawiki.tar")
            yield
        finally:
            daemon.terminate()


def shell(line: str) -> None:
    subprocess.run(line, shell=True, check=True, stdout=subprocess.DEVNULL)


def play(name: str, folder: Path, config: str, flags: str) -> None:
    """An episode waits from the end of its job's last one until it has its site, logged in."""
    (folder / "coact.toml").write_text(config)
    shutil.rmtree(folder / "out", ignore_errors=True)
    command = [PROGRAM, *f"run coact.toml --tasks tasks.json --out out --verbose --jobs {JOBS} {flags}".split()]
    log = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr
    events = re.findall(r"^(\S+) episode\S+ \S+ \S+ (has its sites|ended)", log, re.MULTILINE)
    begins, ends = ([datetime.fromisoformat(at).timestamp() for at, own in events if own == kind] for kind in ["has its sites", "ended"])
    waited = sum(begins[:JOBS]) - JOBS * begins[0] + sum(begins[JOBS:]) - sum(ends[:-JOBS])
    played = sum(ends) - sum(begins)
    cells = f"{len(ends)}", f"{played / len(ends):.1f}", f"{ends[-1] - begins[0]:.0f}", f"{waited / (waited + played):.1%}"
    print_row(name, *cells)


def compare() -> None:
    print_head("Site", "Episodes", "An episode, s", "All, s", "Jobs wait")
    with TemporaryDirectory() as temporary, engine(Path(temporary)):
        folder = Path(temporary, "example")
        shutil.copytree("examples/mediawiki", folder)
        wiki, tasks = (folder / "coact.toml").read_text(), json.loads((folder / "tasks.json").read_text())

        check = {"eval_types": ["command"], "command": "sleep 2.8; echo pass"}
        task = {"sites": ["app"], "intent": "Wait", "start_url": "__APP__", "setup_command": "true", "eval": check}
        (folder / "tasks.json").write_text(json.dumps([{"task_id": n, **task} for n in range(40)]))
        play("Boots in 6 s", folder, SLOW + "start_statuses = [404]", "--agents noop")
        play("The same, with `spares = 0`", folder, SLOW + "start_statuses = [404]\nspares = 0", "--agents noop")

        shell(f"docker run --detach --name wiki --volume {folder}:/seed coact-mediawiki")
        install = "until mariadb-admin -s ping; do sleep 1; done; COACT_SITE_URL=http://127.0.0.1:8099 /seed/install"
        shell(f"docker exec wiki sh -c '{install}' && docker stop wiki && docker commit wiki installed")
        for thinking in [0, 20]:
            for own in tasks:
                own["eval"] |= {"eval_types": ["program_html", "command"], "command": f"sleep {thinking}; echo pass"}
            (folder / "tasks.json").write_text(json.dumps(tasks))
            play(f"MediaWiki, with a pause of {thinking} s", folder, wiki, "--agents oracle --trials 2")
            play("The same, recreated by `reset`", folder, RECREATED + wiki[wiki.index("[sites.wiki.login]") :], "--agents oracle --trials 2")
        shell("docker rm --force wiki")


if __name__ == "__main__":
    compare()
