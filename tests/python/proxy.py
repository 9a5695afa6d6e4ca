"""Proxies between a client and its server, which lose a chosen request or its reply."""

import contextlib
import select
import socket
import threading


class Proxy:
    def __init__(self, path):
        self.path = path
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.evals = 0
        self.faults = {}
        """By the number of an EVAL: a function to call when the server has, or has not, run it."""
        threading.Thread(target=self.accept, daemon=True).start()

    def fail(self, step, *, is_run, then=lambda: None):
        self.faults[self.evals + step] = (is_run, then)

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.serve, args=[client], daemon=True).start()

    def serve(self, client):
        with client, socket.socket(socket.AF_UNIX) as server, contextlib.suppress(OSError):
            server.connect(self.path)
            while request := client.recv(1 << 16):
                self.evals += b"EVAL" in request
                is_run, then = self.faults.pop(self.evals, (True, None))
                if is_run:
                    server.sendall(request)
                    reply = server.recv(1 << 16)
                if then:
                    return then()
                client.sendall(reply)

    def close(self):
        self.listener.close()


class SqlProxy(Proxy):
    """Before a port of loopback. It knows no protocol: a request is what precedes a reply."""

    def __init__(self, port):
        self.requests = 0
        self.flowing = threading.Event()
        self.thaw, self.freeze = self.flowing.set, self.flowing.clear
        self.thaw()
        super().__init__(("127.0.0.1", port))

    def drop(self, step, *, is_run):
        self.faults[self.requests + step] = is_run

    def serve(self, client):
        with client, socket.create_connection(self.path) as server, contextlib.suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            last_sender, loses_reply = server, False
            while True:
                sender = select.select([client, server], [], [])[0][0]
                self.flowing.wait()
                if not (data := sender.recv(1 << 16)) or (sender is server and loses_reply):
                    return
                if sender is client and last_sender is server:
                    self.requests += 1
                    loses_reply = self.faults.pop(self.requests, None)
                    if loses_reply is False:
                        return
                (server if sender is client else client).sendall(data)
                last_sender = sender
