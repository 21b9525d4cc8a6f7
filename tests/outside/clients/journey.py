"""Makes the calls in $PLAN with the official Python client, and prints what came back."""

import asyncio
import json
import os

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main():
    plan = json.loads(os.environ["PLAN"])
    if plan["url"]:
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {plan['token']}"}, timeout=30)
        server = streamable_http_client(plan["url"], http_client=http)
    else:
        env = {"XYD_API_TOKEN": plan["token"]}
        server = StdioServerParameters(command=plan["command"], args=plan["args"], env=env)
    async with Client(server, mode=plan["era"]) as client:
        tools = (await client.list_tools()).tools
        results = [await client.call_tool(name, given) for name, given in plan["calls"]]
        page = await client.read_resource(str(results[-1].content[-1].uri))
        report = {
            "revision": client.protocol_version,
            "tools": len(tools),
            "answers": [result.content[0].text for result in results],
            "page": page.contents[0].text,
        }
    print(json.dumps(report))


asyncio.run(main())
