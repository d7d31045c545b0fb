from typing import Annotated, Literal

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.settings import Device, Settings
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation


class ChangeSettings(Request):
    theme: Literal["dark", "light"] | None = Field(None, description="the window's colours")
    device: Device | None = Field(None, description="where models run")
    signing_key: Annotated[UserPath | None, Argument("KEY")] = Field(
        None, description="sign reports with this PKCS#12 file, or token's PKCS#11 library"
    )
    workstation_key: bool = Field(False, description="sign with the generated key again")
    trust: Annotated[tuple[UserPath, ...], Argument("ROOT.pem")] = Field(
        (), description="trust this root certificate when verifying"
    )
    forget_roots: bool = Field(False, description="stop trusting the roots that were added")


@operation("settings")
def change_settings(context: Context, request: ChangeSettings) -> Settings:
    """Show the workspace's settings, or change them."""
    for path in (request.signing_key, *request.trust):
        if path and not path.is_file():
            raise InputError(f"There is no file {path}.")
    old = context.workspace.settings()
    kept_roots = () if request.forget_roots else old.trusted_roots
    new = Settings(
        theme=request.theme or old.theme,
        device=request.device or old.device,
        signing_key=request.signing_key or (None if request.workstation_key else old.signing_key),
        trusted_roots=tuple(dict.fromkeys((*kept_roots, *request.trust))),
    )
    if new != old:
        context.workspace.require_writable()
        context.workspace.save_settings(new)
        changed = [name for name, value in new if value != getattr(old, name) and name != "theme"]
        if changed:
            context.workspace.history.add("settings", about=", ".join(changed).replace("_", " "))
    return new
