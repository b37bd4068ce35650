"""Keeps one library's threads out of the next one's turn."""

import time


def wait_for_idle_threads() -> None:
    """Returns once this process's threads have stopped spinning, or after a second.

    OpenBLAS's spin for about a tenth of a second after each product, and take a core from whoever is next.
    """
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            return
