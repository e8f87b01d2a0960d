"""A chat endpoint that answers so many requests at once, each after a fixed time. It prints its port."""

import asyncio
import json
import sys

_BODY = json.dumps({"choices": [{"message": {"content": "positive"}}], "usage": {"prompt_tokens": 80}}).encode()
_REPLY = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(_BODY), _BODY)


async def main(width, seconds):
    lanes = asyncio.Semaphore(width)

    async def serve(reader, writer):
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0] or 0))
                async with lanes:
                    await asyncio.sleep(seconds)
                writer.write(_REPLY)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main(int(sys.argv[1]), float(sys.argv[2])))
