"""A bundle as one HTML file that needs no server."""

from vadviz.page.document import export

__all__ = ["export"]
