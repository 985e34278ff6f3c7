"""Whole PyTorch programs, written without hotfft and timed with and without patch_torch()."""

import contextlib
import functools
import random
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

import hotfft

# A program yields a tensor after each step, which both versions should agree on.
Program = Callable[[str], Iterator[Tensor]]


def neural_operator(
    device: str, batch: int = 2, size: int = 128, width: int = 32, modes: int = 12
) -> Iterator[Tensor]:
    """Trains a Fourier neural operator of four layers to smooth a field, and yields its losses."""
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True

    def pointwise(inputs: int, outputs: int) -> Any:
        return torch.nn.Conv2d(inputs, outputs, 1, device=device)

    lift, project = pointwise(1, width), pointwise(width, 1)
    bypasses = [pointwise(width, width) for _ in range(4)]
    mixers = torch.randn(4, 2, width, width, modes, modes, dtype=torch.cfloat, device=device)
    mixers = list((mixers / width**2).clone().unbind())
    parameters = [p for layer in (lift, project, *bypasses) for p in layer.parameters()]
    optimizer = torch.optim.Adam([*parameters, *(m.requires_grad_() for m in mixers)], 1e-2)

    def spectral_layer(x: Tensor, mixer: Tensor) -> Tensor:
        spectrum = torch.fft.rfft2(x)
        mixed = torch.zeros_like(spectrum)
        for rows, weights in zip((slice(modes), slice(-modes, None)), mixer, strict=True):
            low = spectrum[..., rows, :modes]
            mixed[..., rows, :modes] = torch.einsum("bixy,ioxy->boxy", low, weights)
        return torch.fft.irfft2(mixed, s=x.shape[-2:])

    field = torch.randn(batch, 1, size, size, device=device)
    target = 5 * torch.nn.functional.avg_pool2d(field, 5, stride=1, padding=2)
    while True:
        x = lift(field)
        for mixer, bypass in zip(mixers, bypasses, strict=True):
            x = torch.nn.functional.gelu(spectral_layer(x, mixer) + bypass(x))
        loss = torch.nn.functional.mse_loss(project(x), target)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield loss.detach()


def speech_front_end(device: str) -> Iterator[Tensor]:
    """Adds reverberation to batches of clips of 1 to 10 s, and yields their mean log-mel level."""
    torch.manual_seed(0)
    rng = random.Random(0)
    recordings = torch.randn(16, 160_000, device=device)
    echo = torch.randn(4000, device=device) * torch.logspace(0, -3, 4000, device=device)
    window, filters = torch.hann_window(400, device=device), torch.rand(80, 201, device=device)
    while True:
        clips = recordings[:, : rng.randint(16_000, 160_000)]
        n = 1 << (clips.shape[1] + len(echo)).bit_length()
        wet = torch.fft.irfft(torch.fft.rfft(clips, n) * torch.fft.rfft(echo, n), n)
        spectra = torch.stft(wet[:, : clips.shape[1]], 400, 160, window=window, return_complex=True)
        yield (filters @ spectra.abs() ** 2).log10().mean()


def _time_steps(program: Program, device: str, steps: int, is_patched: bool) -> tuple[float, float]:
    """The mean time of a step once the program has started, and the last step's value."""
    with hotfft.patch_torch() if is_patched else contextlib.nullcontext():
        values, times = program(device), []
        for _ in range(3):
            next(values).item()
        if is_patched and device == "cuda":
            hotfft.specialize(device)
        for _ in range(steps):
            start = time.perf_counter()
            value = next(values).item()
            times.append(time.perf_counter() - start)
    return statistics.mean(times), value


def run(device: str, steps: int) -> bool:
    print(f"\n{'program':18} ratio  patched us    plain us  last value, patched and plain")
    all_agree = True
    programs: dict[str, Program] = {
        f"operator, batch {batch}": functools.partial(neural_operator, batch=batch)
        for batch in ((16, 64) if device == "cuda" else (2,))
    }
    programs["speech front end"] = speech_front_end
    for name, program in programs.items():
        plain, expected = _time_steps(program, device, steps, is_patched=False)
        patched, value = _time_steps(program, device, steps, is_patched=True)
        agrees = abs(value - expected) <= 1e-2 * abs(expected)
        print(
            f"{name:18}{plain / patched:6.2f}{patched * 1e6:12.0f}{plain * 1e6:12.0f}"
            f"  {value:.6f} {expected:.6f}{'' if agrees else '  WRONG'}"
        )
        all_agree &= agrees
    return all_agree
