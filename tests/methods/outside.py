"""Methods as a student would write them, through public names alone."""

import numpy as np
import torch


def with_methods(bundle):
    typical = bundle.samples.items[-50:].mean(axis=0) / (255 if bundle.samples.items.dtype == np.uint8 else 1)
    vad = bundle.model("vad")

    def typical_values(x, observed):
        x[~observed] = typical[~observed]  # in place, as it may
        return x

    def search(x, observed, seed):
        item = bundle.encode(x, observed)
        z = 0.01 * torch.randn(1, vad.architecture.latent_size, generator=torch.Generator().manual_seed(seed))
        optimiser = torch.optim.Adam([z.requires_grad_()], lr=0.1)
        while True:
            decoded = vad.decoder(z)
            yield item.restore(decoded)[0]
            misfit = ((decoded - item.x) * item.observed).square().sum() / (2 * vad.objective.noise**2)
            optimiser.zero_grad()
            (misfit + z.square().sum() / 2).backward()
            optimiser.step()

    def all_at_once(x, observed):
        return torch.tensor(np.where(np.isnan(x), typical, x))

    mine = bundle.with_method("function", typical_values).with_method("generator", search)
    return mine.with_method("batched", all_at_once, batch=True)
