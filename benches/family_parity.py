"""Holds `coact`'s reference rules against the evaluators of WebArena's relatives, and its SSIM against scikit-image's.

    scripts/offline python benches/family_parity.py --lite DIR --chore DIR --visual DIR

Each DIR is a checkout. It needs nltk 3.8.1 with its `punkt` data, requests, Pillow and scikit-image.
"""

import argparse
import functools
import http.server
import importlib.util
import itertools
import json
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

Task = dict[str, Any]

FILES = {
    "lite": ("VAB-WebArena-Lite/new/evaluators.py", "VAB-WebArena-Lite/new/test_webarena_lite.raw.json"),
    "chore": ("BrowserGym/evaluation_harness/evaluators.py", "BrowserGym/config_files/test_webchore.raw.json"),
    "visual": ("evaluation_harness/evaluators.py", "config_files/vwa/*.raw.json"),
}
#: Where `coact score` takes the sites to be.
SITES = {
    "__SHOPPING__": "http://localhost:7770",
    "__SHOPPING_ADMIN__": "http://localhost:7780/admin",
    "__REDDIT__": "http://localhost:9999",
    "__GITLAB__": "http://localhost:8023",
    "__MAP__": "http://localhost:3000",
    "__CLASSIFIEDS__": "http://localhost:9980",
}
#: What the evaluators import, and need only for pages and judges.
UNUSED = [
    "evaluate", "transformers", "playwright", "playwright.sync_api", "browser_env", "browser_env.actions",
    "browser_env.utils", "beartype", "beartype.door", "evaluation_harness", "evaluation_harness.actions",
    "evaluation_harness.utils", "evaluation_harness.helper_functions",
]  # fmt: skip
ANSWER_FORMS = [
    "{}", " {} ", "{}.", "{}\n", "'{}'", '"{}"', "\"'{}'\"", "It is {}.", "It is {}. That is all", "So: {}, I think",
    "({})", "[{}]", "**{}**", "`{}`", "“{}”", "x{}", "{}x", "{}0", "1{}", "-{}", "${}", "{}%", "{}/5", "a/{}", "{}'s",
    "{}-ish", "{},000", "count:{}", "{}!", "{}...", "is it '{}' or not?", "{}.0",
]  # fmt: skip
URL_FORMS = ["{}", "{}/", "{}//", "{}0", "{}/more", "{}#top", "{}?a=1", "{}&a=1"]


def module(path: Path) -> Any:
    sys.modules.update({name: MagicMock(beartype=lambda same: same, Action=dict, StateInfo=dict) for name in UNUSED})
    sys.modules["playwright.sync_api"].__dict__.update(Page=object, CDPSession=object)
    sys.modules["evaluation_harness.helper_functions"].__dict__.update(PseudoPage=SimpleNamespace)
    importlib.import_module("nltk").__dict__["download"] = MagicMock()
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    loaded = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def tasks_in(root: Path, pattern: str) -> Iterator[tuple[str, Task]]:
    for file in sorted(root.glob(pattern)):
        text = functools.reduce(lambda text, site: text.replace(*site), SITES.items(), file.read_text())
        prefix = file.name.removeprefix("test_").removesuffix("raw.json") if "*" in pattern else ""
        yield from ((f"{prefix}{task['task_id']}", task) for task in json.loads(text))


def endings(checks: Task) -> Iterator[tuple[str, str]]:
    """Right, wrong and borderline answers and final addresses."""
    expected = (checks.get("reference_answers") or {}) if "string_match" in checks["eval_types"] else {}
    items = [item for value in expected.values() for item in ([value] if isinstance(value, str) else value)]
    urls = checks["reference_url"].split(" |OR| ") if "url_match" in checks["eval_types"] else []
    urls = [url if "://" in url else f"{SITES['__REDDIT__']}/{url}" for url in urls]
    right = [", ".join(item.split(" |OR| ")[place] for item in items) for place in (0, -1)]
    for answer in dict.fromkeys(right if items else []):
        near = [answer.upper(), answer[:-1], answer[1:], answer.replace(" ", "  "), answer.replace(",", "")]
        others = ["", "N/A", "no idea", items[0], items[-1]]
        for text in dict.fromkeys([form.format(answer) for form in ANSWER_FORMS] + near + others):
            yield text, urls[0] if urls else "about:blank"
    for url in urls:
        near = [url.upper(), url.lower(), url[:-1], url.split("?")[0], url.replace("localhost", "127.0.0.1")]
        for address in dict.fromkeys([form.format(url) for form in URL_FORMS] + near + ["http://localhost:1/"]):
            yield right[0], address


def compare_rules(coact: str, name: str, root: Path, folder: Path) -> int:
    evaluators, rows = module(root / FILES[name][0]), []
    for task_id, task in tasks_in(root, FILES[name][1]):
        checks, file = task["eval"], folder / "task.json"
        is_judged = "string_match" in checks["eval_types"] and "fuzzy_match" in checks["reference_answers"]
        if is_judged or not set(checks["eval_types"]) <= {"string_match", "url_match"}:
            continue
        file.write_text(json.dumps(task))
        for answer, url in endings(checks):
            try:
                score = evaluators.evaluator_router(file)([{"answer": answer}], file, SimpleNamespace(url=url))
            except AssertionError:
                # Their harnesses go on to the next task, and count this one as not solved.
                score = 0
            rows.append({"task_id": task_id, "answer": answer, "final_url": url, "theirs": score})
    (folder / "answers.json").write_text(json.dumps(rows))
    command = [coact, "score", "--scoring", "reference", "--tasks", f"{name}:{root}", str(folder / "answers.json")]
    scored = [json.loads(line) for line in subprocess.check_output(command, text=True).splitlines()]
    differing = [row for row in scored if row.get("credit", row["score"]) != row["theirs"]]
    tasks, passes = len({row["task_id"] for row in scored}), Counter(row["theirs"] for row in scored)[1]
    print(f"{name}: {tasks} tasks, {len(scored)} endings of which {passes} pass, {len(differing)} differ")
    print(*differing[:20], sep="\n", end="\n" if differing else "")
    return len(differing)


def compare_ssim(coact: str, root: Path, folder: Path) -> int:
    pillow, theirs = importlib.import_module("PIL.Image"), module(root / "evaluation_harness/image_utils.py")
    originals, pairs = sorted(root.glob("environment_docker/**/input_*.png"))[::4][:12], []
    for number, (path, other) in enumerate(itertools.pairwise(originals)):
        whole = pillow.open(path).convert("RGB")
        small = whole.resize((whole.width // 3, whole.height // 3))
        cut_out = small.convert("RGBA")
        cut_out.putalpha(small.convert("L").point(lambda light: 255 * (light < 200)))
        variants = {"small.jpg": small, "palette.png": small.quantize(32), "cut.png": cut_out, "whole.webp": whole}
        variants |= {"cropped.jpg": whole.crop((9, 5, whole.width, whole.height)), "other.png": pillow.open(other)}
        for name, picture in variants.items():
            picture.save(folder / f"{number}-{name}")
            (folder / f"{number}-{name}.html").write_text(f"<img src={number}-{name}>")
            pairs.append((f"{number}-{name}", path.resolve()))
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(folder))
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), files)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    checks = [
        {"eval_image_url": f"__APP__/{name}.html", "eval_image_class": "", "eval_fuzzy_image_match": str(original)}
        for name, original in pairs
    ]
    task = {"task_id": 1, "sites": ["app"], "intent": "Stop.", "start_url": "__APP__", "writes": False}
    task["eval"] = {"eval_types": ["page_image_query"], "page_image_query": checks}
    (folder / "tasks.json").write_text(json.dumps([task]))
    (folder / "coact.toml").write_text(f"sites.app.url = 'http://127.0.0.1:{server.server_port}'")
    command = [coact, "run", "coact.toml", "--tasks", "tasks.json", "--agents", "noop", "--out", "run"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    findings = json.loads((folder / "run/episodes/1/noop-1/trace.json").read_text())["capture"]["findings"]
    expected = [theirs.get_image_ssim(pillow.open(folder / name), pillow.open(original)) for name, original in pairs]
    gaps = [abs(json.loads(findings[str(place)])["similarity"] - own) for place, own in enumerate(expected)]
    print(f"SSIM: {len(gaps)} pairs from {min(expected):.2f} to {max(expected):.2f}, largest gap {max(gaps):.4f}")
    return sum(gap > 0.01 for gap in gaps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coact", default="coact", help="its name on the PATH, or its full path")
    for name in FILES:
        parser.add_argument(f"--{name}", type=Path, metavar="DIR")
    given, differing = vars(parser.parse_args()), 0
    with tempfile.TemporaryDirectory() as folder:
        for name in filter(given.get, FILES):
            differing += compare_rules(given["coact"], name, given[name], Path(folder))
        if given["visual"]:
            differing += compare_ssim(given["coact"], given["visual"], Path(folder))
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
