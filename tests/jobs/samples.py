"""Jobs that other processes can import too."""

from studies.errors import InputError
from studies.jobs.queue import FanOut, job


@job("Squaring")
def square(run, *, number):
    if number < 0:
        raise InputError(f"{number} is negative.")
    return number**2


@job("Squaring all")
def squares(run, *, numbers):
    return FanOut([square.step(number=number) for number in numbers], then=collect.step())


@job("Collecting")
def collect(run):
    return run.results()
