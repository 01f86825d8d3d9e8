"""Ways to fill a gap. A new one is a file in this folder and an entry in `TYPES`."""

from vadviz.methods.base import Method
from vadviz.methods.gaussian import Gaussian
from vadviz.methods.low_rank import LowRankGaussian
from vadviz.methods.mean import Mean
from vadviz.methods.plus.methods import VADPlus
from vadviz.methods.vad import VAD
from vadviz.methods.vae import VAE
from vadviz.methods.vae_robust import RobustVAE

BASELINES = ("gaussian", "mean")  # by their names in a bundle
TYPES: dict[str, type[Method]] = {
    "vad": VAD,
    "vae": VAE,
    "mean": Mean,
    "gaussian": Gaussian,
    "low-rank-gaussian": LowRankGaussian,
    "vae-robust": RobustVAE,
    "vad-plus": VADPlus,
}
