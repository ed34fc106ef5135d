"""Train a model of the deep form further on a GPU, on pictures that are drawn meanwhile. See weights/train."""

import argparse
import json
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from pairs import COPIES, SMALL, Pair, Pairs
from torch import Tensor
from torch.nn import functional
from torch.utils import data
from torch_losses import PICTURE, Critic, Lpips, pattern_loss, squared_error
from torch_network import HALO, Deep, hint_planes

MARGIN = 4  # wrapped texels that later layers see round a picture
KNEE = 0.02  # the LPIPS past which its logarithm counts in place of itself
LOSS_SCALE = 128  # keeps gradients inside fp16's range
CRITIC_SIDE = 112


class Stream(data.IterableDataset):  # type: ignore[misc]
    def __init__(self, options: argparse.Namespace, scale: int) -> None:
        self.options, self.scale = options, scale

    def __iter__(self) -> Iterator[Pair]:
        seed = 1000 * self.options.seed + data.get_worker_info().id
        return iter(Pairs(self.options.textures, self.options.art, self.scale, seed, self.options.jpeg_share))


class Pool:
    """The latest pictures, on the device, because it takes pairs faster than they are drawn."""

    def __init__(self, first: list[Tensor], size: int, device: str) -> None:
        self.parts = [part.new_zeros((size, *part.shape[1:]), device=device) for part in first]
        self.added, self.filled = 0, torch.zeros((), device=device)
        self.add(first)

    def add(self, batch: list[Tensor]) -> None:
        size, count = len(self.parts[0]), len(batch[0])
        for part, values in zip(self.parts, batch, strict=True):
            part[self.added % size :][:count].copy_(values, non_blocking=True)
        self.added += count
        self.filled.fill_(min(self.added, size))

    def draw(self, count: int, turn: int) -> tuple[Tensor, Tensor, Tensor]:
        def planes(texels: Tensor) -> Tensor:
            values = texels.permute(0, 3, 2, 1) if turn & 1 else texels.permute(0, 3, 1, 2)
            return values.flip([axis for axis in (2, 3) if turn >> (axis - 1) & 1]).contiguous() / 255

        full, small, facts = self.parts
        picture = (torch.rand(count, device=full.device) * (self.filled - 0.01)).long()
        copy = torch.randint(COPIES, (count,), device=full.device)
        return planes(full[picture]), planes(small[picture, copy]), facts[picture, copy]


class Muon:
    """Momentum, orthogonalised (Jordan et al., 2024). The rate is a share of each layer's weights at the start."""

    def __init__(self, weights: list[Tensor]) -> None:
        self.weights, self.means = weights, [torch.zeros_like(stack) for stack in weights]
        self.sizes = [stack.detach().norm(dim=(1, 2), keepdim=True) / min(stack.shape[1:]) ** 0.5 for stack in weights]

    def step(self, gradients: tuple[Tensor, ...], rate: Tensor) -> None:
        for stack, mean, size, raw in zip(self.weights, self.means, self.sizes, gradients, strict=True):
            gradient = functional.normalize(raw.nan_to_num(0, 0, 0), dim=(1, 2))
            way = functional.normalize(gradient.lerp(mean.lerp_(gradient, 0.05), 0.95), dim=(1, 2))
            for _ in range(6):
                square = way @ way.mT
                way = torch.baddbmm(
                    way, torch.baddbmm(square, square, square, beta=-4.775, alpha=2.0315), way, beta=3.4445
                )
            stack.data.mul_(1 - 0.02 * rate).sub_(way * (size * rate))


class Trainer:
    def __init__(self, options: argparse.Namespace, model: Deep, pool: Pool) -> None:
        self.options, self.model, self.pool = options, model, pool
        self.lpips, self.muon = Lpips(options.lpips, options.device), Muon(list(model.parameters()))
        self.critic = Critic().to(options.device, memory_format=torch.channels_last)
        on_gpu = options.device != "cpu"
        self.adam = torch.optim.Adam(self.critic.parameters(), 3e-4, (0.5, 0.99), capturable=on_gpu, fused=True)
        self.precision = torch.half if on_gpu else torch.float
        self.rate, self.scores = torch.zeros((), device=options.device), torch.zeros(4, device=options.device)

    def pull_of_critic(self, target: Tensor, output: Tensor, base: Tensor, share: Tensor) -> Tensor:
        """Teaches the critic, and gives its gradient the length of the pixel loss's, so that one weight suits all."""
        x, y = (random.randrange(4, target.shape[2] - CRITIC_SIDE - 3) for _ in range(2))
        real, made, under = (part[..., y : y + CRITIC_SIDE, x : x + CRITIC_SIDE] for part in (target, output, base))
        gain = (squared_error(real - under).rsqrt() * 2)[:, None, None, None]
        seen = (under - under.mean((2, 3), keepdim=True)) * gain / 2
        as_real, as_made = self.critic(
            (torch.cat([real, made]) - under.repeat(2, 1, 1, 1)) * gain.repeat(2, 1, 1, 1), seen.repeat(2, 1, 1, 1)
        ).chunk(2)
        (pull,) = torch.autograd.grad(functional.softplus(-as_made).mean(), output, retain_graph=True)
        loss = (functional.softplus(-as_real) + functional.softplus(as_made)).mean()
        self.adam.zero_grad()
        loss.backward(inputs=list(self.critic.parameters()))
        self.adam.step()
        self.scores[3].lerp_(loss.detach(), 0.01)
        length = 8.686 * squared_error(output.detach() - target).rsqrt() / output[0].numel() ** 0.5
        return functional.normalize(pull, dim=PICTURE, eps=1e-20) * (length * share)[:, None, None, None]

    def step(self, turn: int) -> None:
        options, scale = self.options, self.model.scale
        target, small, facts = self.pool.draw(options.batch, turn)
        hints = hint_planes(facts, torch.arange(-MARGIN, SMALL + MARGIN, device=options.device))
        whole, base = self.model(functional.pad(small, [MARGIN + HALO] * 4, "circular"), hints, self.precision)
        # The losses leave out the texels at the seam.
        result, base = (functional.pad(part, [-(MARGIN + 1) * scale] * 4) for part in (whole, base))
        target, output = functional.pad(target, [-scale] * 4), result.detach().requires_grad_()
        # LPIPS's first layer has a stride of 4. In one fixed place, it would reward patterns that suit that grid.
        x, y = (turn + turn // 4) % 4, turn // 4
        distance = self.lpips(*(functional.pad(part, (-x, x - 4, -y, y - 4)) for part in (target, output)))
        decibels, pattern = 10 * squared_error(output - target).log10(), pattern_loss(target, output, scale)
        loss = decibels + options.grid * pattern + options.perceptual * facts[:, 4] * KNEE * (distance / KNEE).log1p()
        (slope,) = torch.autograd.grad(loss.sum(), output)
        if options.adversarial:
            slope += options.adversarial * self.pull_of_critic(target, output, base, facts[:, 4])
        self.muon.step(torch.autograd.grad(result, self.muon.weights, slope * (LOSS_SCALE / options.batch)), self.rate)
        self.scores[:3].lerp_(torch.stack([-decibels, distance, pattern]).detach().mean(1), 0.01)

    def steps(self) -> list[Callable[[], None]]:
        """One for each way to turn and shift a batch. Recorded, a step takes no time to launch."""
        if self.options.device == "cpu":
            return [lambda: self.step(random.randrange(16))]
        graphs = [torch.cuda.CUDAGraph() for _ in range(16)]
        stream, memory = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for turn in range(16):
                self.step(turn)
            for turn, graph in enumerate(graphs):
                graph.capture_begin(memory, "thread_local")
                self.step(turn)
                graph.capture_end()
        torch.cuda.synchronize()
        return [graph.replay for graph in graphs]


def train(options: argparse.Namespace) -> None:
    begun = time.monotonic()
    torch.manual_seed(options.seed)
    random.seed(options.seed)
    torch.backends.cudnn.benchmark = True
    model = Deep(options.start)
    loader = data.DataLoader(
        Stream(options, model.scale), 16, num_workers=options.workers, prefetch_factor=8, in_order=False
    )
    batches = iter(loader)
    pool = Pool(next(batches), 1024 * options.batch * 16 // model.scale**2 // 2, options.device)
    trainer = Trainer(options, model.to(options.device), pool)
    steps, count, reported = trainer.steps(), 0, 0.0
    first = time.monotonic()
    while (done := (time.monotonic() - first) / (options.seconds - (first - begun))) < 1:
        trainer.rate.fill_(options.rate * min(done / 0.03, 1, (1 - done) / 0.8))
        for _ in range(options.reuse):
            random.choice(steps)()
        count += options.reuse
        pool.add(next(batches))
        if done >= reported:
            reported += 0.1
            scores = "{:.3f} dB, LPIPS {:.4f}, pattern {:.3f}, critic {:.3f}".format(*trainer.scores.tolist())
            print(f"{time.monotonic() - begun:.0f} s, step {count}: {scores}", flush=True)
    recipe = {
        name: getattr(options, name)
        for name in ("perceptual", "jpeg_share", "adversarial", "grid", "rate", "batch", "seed")
    }
    model.save(options.out, json.dumps(recipe | {"optimizer": "muon", "steps": count, "from": options.start.name}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("textures", "art", "lpips", "start", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", type=float, default=0.004)
    parser.add_argument("--perceptual", type=float, default=110, help="the weight of LPIPS")
    parser.add_argument("--jpeg-share", type=float, default=1.5, help="of it and the critic, for a usual JPEG")
    parser.add_argument("--adversarial", type=float, default=0, help="the critic's pull, beside the pixel loss's")
    parser.add_argument("--grid", type=float, default=0.5, help="the weight of the penalty on patterns")
    parser.add_argument("--batch", type=int, default=24)
    parser.add_argument("--reuse", type=int, default=12, help="steps for each 16 new pictures")
    parser.add_argument("--workers", type=int, default=14, help="processes that draw pictures")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", default="cuda")
    train(parser.parse_args())
