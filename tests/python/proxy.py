"""A proxy between a client and a Redis socket, which loses a chosen EVAL or its reply."""

import contextlib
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
