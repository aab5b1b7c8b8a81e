"""What the two jobs with LoRA share."""

import mindspore as ms
from _compare import assert_close
from mindone.peft import LoraConfig, PeftModel, get_peft_model


def with_lora(model):
    """`model` with adapters on its queries and values, and with gradient checkpointing."""
    model.gradient_checkpointing_enable()
    return get_peft_model(model, LoraConfig(r=4, lora_alpha=16, target_modules=["q_proj", "v_proj"]))


def loss_and_gradients(model):
    """A function from tokens to the loss of predicting them, and its gradients for the adapters."""

    def loss(ids):
        return model(input_ids=ids, labels=ids, use_cache=False, return_dict=False)[0]

    return ms.value_and_grad(loss, None, model.trainable_params())


def train(model, ids, steps, rate, compiled=False):
    """Fit the adapters to `ids`, and return the losses."""
    optimizer = ms.mint.optim.AdamW(model.trainable_params(), lr=rate)
    differentiate = loss_and_gradients(model.set_train(True))

    def step(ids):
        loss, gradients = differentiate(ids)
        optimizer(gradients)
        return loss

    run = ms.jit(step) if compiled else step
    losses = [float(run(ids)) for _ in range(steps)]
    print("losses:", *(f"{loss:.4f}" for loss in losses), flush=True)
    model.set_train(False)
    return losses


def logits(model, ids):
    """The model's scores for each next token."""
    return model(input_ids=ids, use_cache=False, return_dict=False)[0]


def save_and_merge(model, fresh_base, ids):
    """Save the adapters, load them into `fresh_base` and merge them. Return that, once it gives the same logits."""
    wanted = logits(model, ids)
    model.save_pretrained("adapter")
    loaded = PeftModel.from_pretrained(fresh_base, "adapter")
    assert_close("saved and loaded", logits(loaded, ids), wanted)
    merged = loaded.merge_and_unload()
    assert not any("lora" in name for name, _ in merged.parameters_and_names())
    assert_close("merged", logits(merged, ids), wanted)
    return merged
