"""Joins this program's pipes to a shell in a Modal sandbox, through Modal's own SDK.

check                           fails unless Modal accepts the account
open  BOOT IMAGE CORES MEGABYTES   makes a sandbox, prints its id, and ends it with the shell
shell BOOT ID                   one more shell in that sandbox
"""

import os
import sys
import threading
import time

LEASE = "/tmp/.hermes-lease"
# The sandbox's main program. It ends the sandbox when nobody has renewed the lease.
TENANT = f"while sleep 600; do rm {LEASE} || exit; done"
RENEW_SECONDS = 120
MAX_LIFETIME_SECONDS = 24 * 3600


def start(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def feed(shell):
    try:
        while data := os.read(0, 1 << 18):
            shell.stdin.write(data)
            shell.stdin.drain()
        shell.stdin.write_eof()
        shell.stdin.drain()
    except Exception:
        pass  # The shell has ended, which its output tells.


def copy(source, target):
    for data in source:
        target.write(data)
        target.flush()


def join(sandbox, boot):
    shell = sandbox.exec("sh", "-c", boot, text=False)
    start(feed, shell)
    errors = start(copy, shell.stderr, sys.stderr.buffer)
    copy(shell.stdout, sys.stdout.buffer)
    errors.join()


def renew(sandbox):
    while True:
        time.sleep(RENEW_SECONDS)
        try:
            sandbox.exec("touch", LEASE).wait()
        except Exception:
            pass  # The lease outlasts several tries.


def main(action, boot="", *rest):
    if action == "open" and hasattr(os, "fork"):
        # Out of our process group, to have the time to end the sandbox if Hermes is killed.
        if os.fork():
            os._exit(0)
        os.setsid()
    sys.path = [folder for folder in sys.path if folder]
    import modal

    if action == "shell":
        return join(modal.Sandbox.from_id(rest[0]), boot)
    app = modal.App.lookup("hermes-terminal", create_if_missing=True)
    if action == "check":
        return print("ok", flush=True)
    image, cores, megabytes = rest[0], float(rest[1]), int(rest[2])
    sandbox = modal.Sandbox.create(
        "sh",
        "-c",
        TENANT,
        app=app,
        image=modal.Image.from_registry(image).entrypoint([]),
        timeout=MAX_LIFETIME_SECONDS,
        cpu=(cores, cores) if cores else None,
        memory=(megabytes, megabytes) if megabytes else None,
    )
    try:
        print(f"sandbox {sandbox.object_id}", flush=True)
        start(renew, sandbox)
        join(sandbox, boot)
    finally:
        sandbox.terminate()


try:
    main(*sys.argv[1:])
except Exception as error:
    print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(1)
os._exit(0)
