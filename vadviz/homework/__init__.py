"""The checks of `notebooks/homework.ipynb`. Each prints that a part is right, or raises `Mistake`."""

from vadviz.homework.bound import check_bound
from vadviz.homework.loops import check_inference, check_training
from vadviz.homework.marking import Mistake
from vadviz.homework.pictures import picture

__all__ = ["Mistake", "check_bound", "check_inference", "check_training", "picture"]
