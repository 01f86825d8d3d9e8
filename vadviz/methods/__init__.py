"""Ways to fill a gap, and the registry through which the rest of vadviz knows them."""

from typing import Any

from vadviz.methods import latent_training, masked, plus
from vadviz.methods.base import Method
from vadviz.methods.baselines import Gaussian, LowRankGaussian, Mean, fit_baselines
from vadviz.methods.latent import VAD, VAE
from vadviz.methods.masked import MaskedVAE
from vadviz.methods.noise import Noise
from vadviz.methods.prior import Prior, TrainingGaps

TYPES: dict[str, type[Method]] = {  # by their names in a manifest
    "vad": VAD,
    "vae": VAE,
    "vae-masked": MaskedVAE,
    "mean": Mean,
    "gaussian": Gaussian,
    "low-rank-gaussian": LowRankGaussian,
    **plus.TYPES,
}
# Fitted to a finished decoder, and stored apart from it: dataclasses of tensors, by their attribute of a VAD.
EXTRAS: dict[str, Any] = {"prior": Prior, "gaps": TrainingGaps, "residuals": Noise}
STAGES = (latent_training.STAGE, plus.STAGE, masked.STAGE)  # of training, in order
FITS = (fit_baselines,)  # for methods that need no epochs
BASELINES = ("gaussian", "mean")  # by their names in a bundle
PAIRS = {  # a method that optimises, and the one-pass answer that the explorer sets beside it
    "complete": ("vad", "vae"),
    "masked": ("vad", masked.NAME),
    "incomplete": ("vad-incomplete", "vae-incomplete"),
    "plus": plus.NAMES[::-1],
}
ON_A_VAD = (masked.NAME, *plus.NAMES)  # those whose training begins from a finished VAD
