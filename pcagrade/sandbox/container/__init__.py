"""Workers in Docker or Podman, for a machine that cannot confine code by itself.

`engine`, `libraries`, `image`, `sharing`, `line` and `remote` run on that machine, and use only what every
system has: files, a lock, and pipes to the engine's client. `keeper` and `agent` run inside.
"""
