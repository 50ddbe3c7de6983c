import time


def wait_for(condition, *, seconds=120, explain=lambda: ""):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not so after {seconds} s. {explain()}")
        time.sleep(0.05)
    return value
