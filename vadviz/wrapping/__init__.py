"""A bundle around the user's own decoder."""

from vadviz.wrapping.build import wrap

__all__ = ["wrap"]
