"""The viewer and the HTTP API.

One thread, the `Director`'s, owns the world. The server's threads leave wishes and jobs for it and
take away finished pictures, so the page is answered however long a tick takes.
"""
