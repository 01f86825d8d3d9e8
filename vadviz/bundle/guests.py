"""A model from one bundle as a method of another."""

from copy import copy

from vadviz.bundle.storage import Contents
from vadviz.methods.base import Method
from vadviz.shared import COLOURS


def guest(name: str, model: Method, bundle: Contents) -> Method:
    """It shares its weights with the model, and goes by its new name."""
    home, kind = model.home, bundle.kind
    if home is None:
        raise ValueError(f"The model for {name!r} is in no bundle. Take one from `bundle.model(name)`.")
    if (home.name, home.item_shape) != (kind.name, kind.item_shape):
        raise ValueError(
            f"The model for {name!r} fills {home.name} of shape {home.item_shape}, and this bundle has "
            f"{kind.name} of shape {kind.item_shape}. Choose one that was trained on such items."
        )
    guests = sum(method.guest for other, method in bundle.models.items() if other != name)
    model = copy(model)
    model.guest, model.label, model.colour = True, name, COLOURS["spare"][guests % len(COLOURS["spare"])]
    return model
