"""An explorer's widgets, handled as the browser would."""

import threading

PATIENCE = 60  # seconds after which a wait counts as a hang


def descendants(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from descendants(child)


def control(explorer, description):
    return next(
        widget for widget in descendants(explorer) if getattr(widget, "description", "") == description
    )


def stage(explorer):
    return next(widget for widget in descendants(explorer) if widget.has_trait("frame"))


def send(explorer, message, buffers=()):
    stage(explorer)._handle_custom_msg(message, list(buffers))
    return settle(explorer)


def settle(explorer):
    """A call waits for the commands before it, and a second for the frame that they led to."""
    for _ in range(2):
        assert explorer.bundle
    return stage(explorer).frame


def open_view(explorer, view):
    next(widget for widget in descendants(explorer) if view in getattr(widget, "options", ())).value = view


def uncertainty(explorer):
    """Waits for all of the current run's."""
    shown, run, done = stage(explorer), settle(explorer)["run"], threading.Event()

    def check(_=None):
        if shown.uncertainty.get("run") == run and shown.uncertainty["finished"]:
            done.set()

    shown.observe(check, "uncertainty")
    check()
    assert done.wait(PATIENCE)
    return shown.uncertainty
