"""A network that can be changed, and saved so that its card reads it back."""

from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from overread.inference.devices import choose_device
from overread.inference.probing import made_up_inputs
from overread.inference.scorer import Scorer, open_runner
from overread.jobs.training_orders import Lesson
from overread.store.files import write_whole
from overread_models.errors import ModelError

Weights = dict[str, Tensor]


class Pupil:
    def __init__(self, lesson: Lesson) -> None:
        self.runner, self._network = open_runner(lesson.weights, lesson.card)
        self.network = self._network.module
        self.device = choose_device(lesson.device)
        self._folder = lesson.folder
        # A saved file holds one set of tensors, all of which are the network's.
        loading = lesson.card.loading.model_copy(update={"weights": None, "ignore": ()})
        self.card = lesson.card.model_copy(update={"loading": loading})

    def why_unchangeable(self) -> str | None:
        """Found out before the long work, by saving the weights as they are."""
        if not self._network.architectures:
            return (
                f"Its file ({self._network.format}) can be run but not trained. Ask its author "
                "for the weights of a named architecture."
            )
        inputs, trial = made_up_inputs(self.card.input)[:2], self.save("trial")
        try:
            with torch.no_grad():
                again = open_runner(trial, self.card)[0](inputs)
                same = torch.allclose(again, self.runner(inputs), rtol=1e-4, atol=1e-5)
        except ModelError:
            same = False
        finally:
            trial.unlink()
        return (
            None if same else "Its network cannot be built again from its weights and card alone."
        )

    def scorer(self) -> Scorer:
        self.runner.eval()
        return Scorer(self.runner, self.card, self.device)

    def weights(self) -> Weights:
        state = self.network.state_dict()
        return {name: each.detach().cpu().contiguous().clone() for name, each in state.items()}

    def save(self, name: str) -> Path:
        path = self._folder / f"{name}.safetensors"
        write_whole(path, safetensors.torch.save(self.weights()))
        return path
