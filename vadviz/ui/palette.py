"""One colour per method, everywhere. After Okabe and Ito, so that colour-blind eyes can tell them apart."""

METHODS = {"VAD": "#2b8cd6", "VAE": "#e0690f", "Gaussian": "#00a077", "Mean": "#cc79a7"}
NEUTRAL = "#8a8f98"
# Classes are named on the map itself, so their colours only need to differ from their neighbours'.
CLASSES = (
    "#cc6677", "#999933", "#8877cc", "#44aa99", "#ddaa33",
    "#aa4499", "#88aa66", "#bb8866", "#889099", "#ee8899",
)  # fmt: skip
