"""The widget that draws the gallery, the painting surface, the pictures, the play bar and the charts."""

import anywidget
import traitlets

from vadviz.explorer import assets
from vadviz.explorer.exchange import MAX_UPLOAD_BYTES
from vadviz.explorer.images import MAX_PICTURES
from vadviz.explorer.links import MAX_FILE_BYTES


class Stage(anywidget.AnyWidget):
    """Everything is a trait, so a view that appears late can draw itself. Python trusts none of them."""

    _esm = assets.widget("stage.js")
    _css = "".join(map(assets.text, ("explorer.css", "share.css", "presenting.css")))

    frame = traitlets.Dict().tag(sync=True)
    gallery = traitlets.Dict().tag(sync=True)
    charts = traitlets.Dict().tag(sync=True)
    uncertainty = traitlets.Dict().tag(sync=True)
    plotly = traitlets.Bytes().tag(sync=True)
    upload_limit = traitlets.Int(MAX_UPLOAD_BYTES).tag(sync=True)
    picture_limit = traitlets.Int(MAX_PICTURES).tag(sync=True)
    scene_limit = traitlets.Int(MAX_FILE_BYTES).tag(sync=True)
    linked = traitlets.Bool(False).tag(sync=True)  # whether the page opens links
    query = traitlets.Unicode(None, allow_none=True).tag(sync=True)  # for the page's address
    presenter = traitlets.Bool(False).tag(sync=True)
    # Linked to their controls inside the browser, so they respond even while the kernel is busy.
    tool = traitlets.Int(0, allow_none=True).tag(sync=True)
    brush = traitlets.Int(4).tag(sync=True)
    view = traitlets.Int(0).tag(sync=True)
