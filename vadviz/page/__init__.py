"""A bundle as one HTML file that needs no server, and several as a static site."""

from vadviz.page.document import export
from vadviz.page.site import export_site

__all__ = ["export", "export_site"]
