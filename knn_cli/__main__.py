"""Starting and ending the process."""

import gc
import os
import sys


def main() -> None:
    # At its default rate the collector takes a sixth of a run, and finds next to nothing.
    gc.set_threshold(500_000)
    # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise each of
    # NumPy's working arrays is handed back to the system and fetched again, page by page.
    bytes(30 << 20)
    # The search runs its own threads, and starting OpenBLAS's as well only slows it down.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from knn_cli.cli.app import run
        from knn_cli.cli.streams import prepare_streams

        prepare_streams()
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    # Without this, Python would search every object for garbage once more on its way out.
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
