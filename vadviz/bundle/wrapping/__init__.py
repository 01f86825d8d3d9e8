"""A bundle around the user's own decoder."""

from vadviz.bundle.wrapping.build import wrap

__all__ = ["wrap"]
