import numpy as np

from overread import Session
from overread_desktop.dialogs.add_model.dialog import AddModelDialog
from support.networks import save_traced
from support.volumes import VOLUMES, tiny_3d


def test_a_bare_3d_network_is_added_with_the_depth_that_was_typed(open_window, tmp_path):
    save_traced(tiny_3d(), file := tmp_path / "solid.ts", VOLUMES[:2])
    (images := tmp_path / "images").mkdir()
    np.savez(images / "a.npz", val_images=(255 * VOLUMES[:, 0]).byte().numpy())
    with Session(tmp_path / "workspace") as session:
        session.run("data add", folder=images, name="blocks")
    user = open_window(tmp_path / "workspace")
    user.window.take_files([file])
    dialog = user.dialog(AddModelDialog)
    user.press("Next", dialog)
    user.wait()
    user.type(dialog.reports.labels, "normal, aneurysm")
    user.press("Next", dialog)
    step = dialog.images
    assert not step.slices.isEnabled()
    for side, value in ((step.slab, 6), (step.rows, 12), (step.columns, 16)):
        side.setValue(value)
    user.wait(lambda: step.preview.seen.picture and step.preview.seen.picture.values.size == 192)
    user.press("Next", dialog)
    user.press("Skip the check", dialog)
    user.press("Add tool", dialog)
    user.wait(lambda: user.window.backend.contents.models)
    assert user.window.backend.contents.models[0].card.input.shape == (6, 12, 16)
