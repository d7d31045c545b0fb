class ModelError(ValueError):
    """A card or model file cannot be used. The message names the cause and the remedy."""


EXPORT_ADVICE = (
    "Ask its author to run these lines, with `example` as a batch of two inputs, and send "
    "model.pt2:\n"
    "    program = torch.export.export(model.eval().cpu(), (example,))\n"
    "    torch.export.save(program, 'model.pt2')\n"
    "For an unchanged torchvision or timm network, this is enough:\n"
    "    torch.save(model.state_dict(), 'weights.pth')"
)


def damaged(kind: str) -> ModelError:
    return ModelError(f"This {kind} is damaged or cut short. Copy or download it again.")


def gist(error: BaseException) -> str:
    """The last line of a library's message, which is where it gives the cause."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[-1][:200]
