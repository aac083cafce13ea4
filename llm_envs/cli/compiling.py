"""Telling the user why a first run pauses."""

import sys

from numba.core import event


class _FirstCompilation(event.Listener):
    _told = False

    def on_start(self, _: event.Event) -> None:
        if not self._told:
            self._told = True
            print("Compiling; later runs will start at once.", file=sys.stderr)

    def on_end(self, _: event.Event) -> None:
        pass


def announce_compiling() -> None:
    event.register("numba:compile", _FirstCompilation())
