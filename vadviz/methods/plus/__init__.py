"""`vad-plus` and `vae-robust`: a first guess at the gap, which a network then corrects."""

from vadviz.methods.base import Method
from vadviz.methods.plus.methods import RobustVAE, VADPlus
from vadviz.methods.plus.training import NAMES as NAMES
from vadviz.methods.plus.training import STAGE as STAGE

TYPES: dict[str, type[Method]] = {"vae-robust": RobustVAE, "vad-plus": VADPlus}
