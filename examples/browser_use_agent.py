"""browser-use as an agent. Its model's address and key come from OPENAI_BASE_URL and OPENAI_API_KEY."""

import os
from pathlib import Path

os.environ.update(ANONYMIZED_TELEMETRY="false", BROWSER_USE_CLOUD_SYNC="false", BROWSER_USE_VERSION_CHECK="false")

from browser_use import Agent, Browser, ChatOpenAI

history = Agent(
    task=os.environ["COACT_OBJECTIVE"],
    llm=ChatOpenAI(model=os.environ["COACT_MODEL"]),
    # Its highlights fade by the clock, so they would make two runs' requests differ.
    browser=Browser(cdp_url=os.environ["COACT_CDP_URL"], keep_alive=True, highlight_elements=False),
    available_file_paths=os.environ["COACT_UPLOAD_FILES"].splitlines(),
    use_judge=False,
).run_sync(max_steps=30)
Path(os.environ["COACT_ANSWER_FILE"]).write_text(history.final_result() or "")
