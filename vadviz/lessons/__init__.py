"""The guided tour and the latent playground."""

from vadviz.lessons.classroom import Classroom, tour
from vadviz.lessons.guide import Tour
from vadviz.lessons.latent_playground import Playground, playground

__all__ = ["Classroom", "Playground", "Tour", "playground", "tour"]
