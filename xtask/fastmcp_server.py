"""FastMCP as a peer in the benchmark. Usage: fastmcp_server.py DOCUMENT API_URL [PORT]"""

import json
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP


def main(document: str, api_url: str, port: str | None = None) -> None:
    # Toolyard does not check answers against the document, so neither is the peer made to.
    server = FastMCP.from_openapi(
        json.loads(Path(document).read_bytes()), httpx2.AsyncClient(base_url=api_url), validate_output=False
    )
    if port is None:
        server.run(show_banner=False, log_level="ERROR")
    else:
        server.run(
            "http",
            show_banner=False,
            log_level="ERROR",
            host="127.0.0.1",
            port=int(port),
            stateless_http=True,
            json_response=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
