"""`vad-plus` and `vae-robust`."""
