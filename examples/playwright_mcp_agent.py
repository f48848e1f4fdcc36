"""A model with the tools of Playwright MCP. Its address and key come from OPENAI_BASE_URL and OPENAI_API_KEY."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent
from openai import AsyncOpenAI

MAX_STEPS = 30
INSTRUCTIONS = "Do the task in the open tab, with the tools. When it is done, reply with the answer alone."


async def play() -> str:
    arguments = ["--cdp-endpoint", os.environ["COACT_CDP_URL"]]
    # It may upload and save files only below its working folder.
    uploads = os.environ["COACT_UPLOAD_FILES"].splitlines()
    folder = Path(uploads[0]).parent if uploads else Path.home()
    model = AsyncOpenAI()
    async with Client(StdioServerParameters(command="playwright-mcp", args=arguments, cwd=folder)) as browser:
        tools: list[Any] = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
            }
            for tool in (await browser.list_tools()).tools
        ]
        messages: list[Any] = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": os.environ["COACT_OBJECTIVE"]},
        ]
        for _ in range(MAX_STEPS):
            reply = await model.chat.completions.create(model=os.environ["COACT_MODEL"], messages=messages, tools=tools)
            message = reply.choices[0].message
            messages.append(message.model_dump(exclude_none=True))
            calls = [call for call in message.tool_calls or [] if call.type == "function"]
            if not calls:
                return message.content or ""
            for call in calls:
                result = await browser.call_tool(call.function.name, json.loads(call.function.arguments))
                text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    return ""


Path(os.environ["COACT_ANSWER_FILE"]).write_text(asyncio.run(play()))
