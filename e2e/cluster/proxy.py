"""A TCP proxy on loopback, which can speak TLS to its clients and cut their connections."""

import asyncio
import contextlib
import socket
import ssl
import threading


class Proxy:
    def __init__(self, target, certificate=None, cut_after=None):
        """certificate is a pair of files. A connection is cut once cut_after bytes have come back through it."""
        self.target, self.cut_after, self.cuts, self.tls = target, cut_after, 0, None
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(*certificate)
            self.tls.set_alpn_protocols(["h2"])
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=lambda: asyncio.run(self.serve()))
        self.thread.start()

    def close(self):
        self.stopping.set()
        self.thread.join()

    async def serve(self):
        server = await asyncio.start_server(self.relay, sock=self.listener, ssl=self.tls)
        await asyncio.to_thread(self.stopping.wait)
        server.close()

    async def relay(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.target)

        async def copy(source, sink, limit=None):
            passed = 0
            with contextlib.suppress(OSError):
                while data := await source.read(1 << 16):
                    if limit and (passed := passed + len(data)) > limit:
                        self.cuts += 1
                        break
                    sink.write(data)
                    await sink.drain()
            to_client.transport.abort()
            to_server.transport.abort()

        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(copy(from_client, to_server), copy(from_server, to_client, self.cut_after))
