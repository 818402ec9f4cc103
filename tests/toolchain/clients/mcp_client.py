"""Usage: python mcp_client.py BINARY CALLS. Makes each call with the official client, and prints what came back."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def call(client, name, arguments):
    progress = []

    async def note(_done, _total, message):
        progress.append(message)

    result = await client.call_tool(name, arguments, progress_callback=note)
    return {**result.model_dump(mode="json", by_alias=True), "progress": progress}


async def main(command, calls):
    async with Client(StdioServerParameters(command=command, args=["mcp"], env=dict(os.environ))) as client:
        results = [await call(client, **given) for given in json.loads(calls)]
        listed = await client.list_tools()
    print(json.dumps({"tools": listed.model_dump(mode="json", by_alias=True)["tools"], "results": results}))


asyncio.run(main(*sys.argv[1:]))
