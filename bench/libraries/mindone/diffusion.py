"""A small UNet, VAE and Flux, the schedulers and a Stable Diffusion pipeline agree with PyTorch's diffusers."""

import json
from pathlib import Path

import diffusers
import mindone.diffusers
import mindspore as ms
import numpy as np
import torch
import transformers
from _compare import assert_close

torch.set_grad_enabled(False)
torch.manual_seed(0)
random = np.random.default_rng(0)


def normal(*shape):
    """Random Float32 values."""
    return random.standard_normal(shape, np.float32)


def twins(name, **config):
    """The model `name` on both frameworks, with the same random weights."""
    theirs = getattr(diffusers, name)(**config).eval()
    for weight in theirs.parameters():  # biases start at 0 and scales at 1, which would hide a mix-up
        weight.add_(torch.randn_like(weight) * 0.05)
    theirs.save_pretrained(name)
    return getattr(mindone.diffusers, name).from_pretrained(name), theirs


def compare(label, ours, theirs, limit=1e-4, **inputs):
    """Compare the first outputs."""
    found = ours(**{name: ms.tensor(value) for name, value in inputs.items()})[0]
    assert_close(label, found, theirs(**{name: torch.tensor(value) for name, value in inputs.items()})[0], limit)


unets = twins(
    "UNet2DConditionModel",
    sample_size=8,
    block_out_channels=(16, 32),
    layers_per_block=1,
    down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
    up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
    cross_attention_dim=16,
    attention_head_dim=2,
    norm_num_groups=4,
)
compare("UNet", *unets, sample=normal(2, 4, 8, 8), timestep=np.array(10), encoder_hidden_states=normal(2, 8, 16))

vaes = twins(
    "AutoencoderKL",
    block_out_channels=(16, 32),
    down_block_types=("DownEncoderBlock2D",) * 2,
    up_block_types=("UpDecoderBlock2D",) * 2,
    norm_num_groups=4,
)
image = normal(1, 3, 16, 16)
moments = vaes[1].encode(torch.tensor(image)).latent_dist.parameters
assert_close("VAE encoder", vaes[0].encode(ms.tensor(image))[0], moments)
compare("VAE decoder", *(vae.decode for vae in vaes), z=normal(1, 4, 8, 8))

fluxes = twins(
    "FluxTransformer2DModel",
    in_channels=4,
    num_layers=1,
    num_single_layers=1,
    attention_head_dim=16,
    num_attention_heads=2,
    joint_attention_dim=32,
    pooled_projection_dim=32,
    axes_dims_rope=(4, 4, 8),
)
compare(
    "Flux",
    *fluxes,
    limit=np.finfo(np.float16).eps,  # mindone computes its attention in Float16
    hidden_states=normal(1, 16, 4),
    encoder_hidden_states=normal(1, 6, 32),
    pooled_projections=normal(1, 32),
    timestep=np.float32([0.5]),
    img_ids=random.integers(0, 4, (16, 3)).astype(np.float32),
    txt_ids=np.zeros((6, 3), np.float32),
)


def denoise(scheduler, sample):
    """Six steps, with a fixed function in place of a network."""
    scheduler.set_timesteps(6)
    for timestep in scheduler.timesteps:
        scaled = scheduler.scale_model_input(sample, timestep) if hasattr(scheduler, "scale_model_input") else sample
        sample = scheduler.step(scaled.sin() * 0.5, timestep, sample)[0]
    return sample


start = normal(1, 4, 8, 8)
discrete = [f"{name}Discrete" for name in ("Euler", "Heun", "LMS", "FlowMatchEuler")]
for name in ("DDIM", "PNDM", "DPMSolverMultistep", "UniPCMultistep", *discrete):
    ours, theirs = (getattr(package, f"{name}Scheduler")() for package in (mindone.diffusers, diffusers))
    assert_close(f"{name}Scheduler", denoise(ours, ms.tensor(start)), denoise(theirs, torch.tensor(start)))

letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
vocabulary = {token: index for index, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
Path("vocab.json").write_text(json.dumps(vocabulary))
Path("merges.txt").write_text("#version: 0.2\n")
text_config = transformers.CLIPTextConfig(
    len(vocabulary), 16, 32, num_hidden_layers=1, num_attention_heads=2, bos_token_id=52, eos_token_id=53
)
theirs = diffusers.StableDiffusionPipeline(
    vaes[1],
    transformers.CLIPTextModel(text_config).eval(),
    transformers.CLIPTokenizer("vocab.json", "merges.txt", model_max_length=8),
    unets[1],
    diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
    safety_checker=None,
    feature_extractor=None,
    requires_safety_checker=False,
)
theirs.save_pretrained("pipeline")
ours = mindone.diffusers.DiffusionPipeline.from_pretrained("pipeline")
options = {"prompt": "a cat", "num_inference_steps": 3}
found = ours(latents=ms.tensor(start), output_type="np", **options)[0]
assert_close("pipeline", found, theirs(latents=torch.tensor(start), output_type="np", **options)[0])
picture = ours(generator=np.random.default_rng(0), **options)[0][0]
print(f"a picture of {picture.size} from noise of its own")
assert picture.size == (16, 16) and np.asarray(picture).std() > 0
