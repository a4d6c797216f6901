"""Routes for signing in and out, and for one's own account."""

from typing import Annotated

from fastapi import Request, Response
from pydantic import Field, SecretStr
from sqlalchemy.orm import Session

from scenesift.controller.api.guard import Viewer, guarded_router, open_router, token_of
from scenesift.controller.api.services import Server
from scenesift.controller.api.writes import Outcome, Write
from scenesift.errors import NotAllowedError
from scenesift.model.library.fields import Name, Strict
from scenesift.model.library.people import accounts, passwords, signing_in, tokens
from scenesift.view.replies.accounts import NewTokenOut, UserOut

public_router = open_router("accounts")
router = guarded_router("accounts")

# Its repr is masked, so it reaches neither the log nor a stored request's digest.
Password = Annotated[SecretStr, Field(max_length=passwords.MAX_CHARACTERS)]


class Credentials(Strict):
    name: Name
    password: Password


class PasswordChange(Strict):
    current: Password
    new: Password


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


@public_router.post("/sign-in")
def sign_in(body: Credentials, request: Request, response: Response, server: Server) -> NewTokenOut:
    """Trade a name and password for a token that lasts 90 days. Too many failures get 429."""
    password = body.password.get_secret_value()
    token, secret = signing_in.sign_in(
        server.library.database, body.name, password, address=_address(request)
    )
    request.state.token = token
    response.headers["Cache-Control"] = "no-store"
    return NewTokenOut.of(token, secret)


@router.post("/sign-out", status_code=204)
def sign_out(user: Viewer, request: Request, server: Server, write: Write) -> Response:
    """Revoke the token that this request carries."""

    def revoke(db: Session) -> Outcome:
        tokens.revoke(db, user, token_of(request).id)
        return 204, None

    response = write(revoke)
    server.library.renew_token()
    return response


@router.get("/me")
def get_me(user: Viewer) -> UserOut:
    return UserOut.model_validate(user)


@router.put("/me/password", status_code=204)
def change_password(
    body: PasswordChange, user: Viewer, request: Request, server: Server, write: Write
) -> Response:
    """Change your password, which signs you out everywhere else."""
    new_hash = passwords.hash_new(body.new.get_secret_value())
    proven = signing_in.try_password(
        server.library.database,
        user.name,
        body.current.get_secret_value(),
        address=_address(request),
    )

    def change(db: Session) -> Outcome:
        me = accounts.find_user(db, user.name)
        # Refusing only here lets a replay, whose `current` is out of date, get its first reply.
        if proven is None or proven.password_hash != me.password_hash:
            raise NotAllowedError("The current password is wrong. An admin can set a new one.")
        accounts.set_password(db, me, new_hash, keep=token_of(request))
        return 204, None

    return write(change)
