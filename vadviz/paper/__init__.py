"""The paper: Zadeh, Lim, Liang and Morency, "Variational Auto-Decoder", arXiv 1903.00840.

A VAE asks an encoder which latent z explains an item x. If x has gaps, the encoder must be given something
in their place, and what it is given changes its answer. A VAD has no encoder. It searches for the posterior
over z by gradient descent on the ELBO, in which a missing value simply has no term.

Read in this order:

    model.py    the decoder, the posterior, the masked ELBO, and the VAE's encoder
    train.py    how a VAD learns, and the one way in which a VAE differs
    infer.py    how each fills a gap

Shapes: N items (B in a batch), each of D values, with a latent of L dimensions. `observed` is true where a
value is known. This is plain torch, it imports no other part of vadviz, and it is what trains our models.
"""
