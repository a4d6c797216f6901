"""Commands for users, their tokens and the history."""

from typing import Annotated, Literal

from typer import Option, Typer

from scenesift.controller.cli.commands.options import Json

app = Typer()
user = Typer(help="Manage accounts, here or on SCENESIFT_URL as an admin.", no_args_is_help=True)
app.add_typer(user, name="user")

Role = Literal["viewer", "analyst", "admin"]
FromStdin = Annotated[
    bool, Option("--password-stdin", help="Read the password from standard input, not a prompt.")
]


def _id_option(name: str, help: str) -> object:
    return Option(name, min=0, max=2**31 - 1, metavar="ID", help=help)


@user.command("add")
def add_user(
    name: str,
    role: Annotated[Role, Option(help="What they may do.")] = "viewer",
    from_stdin: FromStdin = False,
    as_json: Json = False,
) -> None:
    """Add a user. With no password, they can get in only with a token."""
    from scenesift.controller.cli.accounts import open_accounts, optional_password
    from scenesift.controller.cli.showing import show

    with open_accounts() as accounts:
        added = accounts.add_user(name, role, optional_password(from_stdin=from_stdin))
    hint = "" if added.has_password else " They need `user password` to sign in, or a token."
    show(added, f"Added {added.name} as {added.role}.{hint}", as_json=as_json)


@user.command("list")
def list_users(as_json: Json = False) -> None:
    """List the users and their roles."""
    from scenesift.controller.cli.accounts import open_accounts
    from scenesift.controller.cli.showing import show, table

    with open_accounts() as accounts:
        users = accounts.users()
    listed = table(users, "name", "role", "has_password", "created_at")
    show({"users": users}, listed, as_json=as_json)


@user.command("remove")
def remove_user(name: str, as_json: Json = False) -> None:
    """End a user's access at once. Their labels, verdicts and history stay."""
    from scenesift.controller.cli.accounts import open_accounts
    from scenesift.controller.cli.showing import show

    with open_accounts() as accounts:
        accounts.remove_user(name)
    show({"removed": name}, f"Removed {name}.", as_json=as_json)


@user.command("role")
def set_role(name: str, role: Role, as_json: Json = False) -> None:
    """Change a user's role."""
    from scenesift.controller.cli.accounts import open_accounts
    from scenesift.controller.cli.showing import show

    with open_accounts() as accounts:
        edited = accounts.edit_user(name, role, None)
    show(edited, f"{edited.name} now has the {edited.role} role.", as_json=as_json)


@user.command("password")
def set_password(name: str, from_stdin: FromStdin = False, as_json: Json = False) -> None:
    """Set a user's password, which signs them out."""
    from scenesift.controller.cli.accounts import open_accounts, read_password
    from scenesift.controller.cli.showing import show

    with open_accounts() as accounts:
        edited = accounts.edit_user(name, None, read_password(from_stdin=from_stdin))
    show(edited, f"Set the password of {edited.name}.", as_json=as_json)


@user.command("token")
def add_token(
    name: str,
    label: Annotated[str | None, Option(metavar="TEXT", help="What it is for.")] = None,
    as_json: Json = False,
) -> None:
    """Print a new token for a user. It lasts until it is revoked."""
    from scenesift.controller.cli.accounts import open_accounts
    from scenesift.controller.cli.showing import show

    with open_accounts() as accounts:
        added = accounts.add_token(name, label)
    show(added, added.token, as_json=as_json)


@user.command("tokens")
def list_tokens(name: str, as_json: Json = False) -> None:
    """List a user's tokens, without their secrets."""
    from scenesift.controller.cli.accounts import open_accounts
    from scenesift.controller.cli.showing import show, table

    with open_accounts() as accounts:
        tokens = accounts.tokens(name)
    listed = table(tokens, "id", "label", "created_at", "expires_at")
    show({"tokens": tokens}, listed, as_json=as_json)


@user.command("revoke")
def revoke_tokens(
    name: str,
    token_id: Annotated[int | None, _id_option("--id", "Only this token.")] = None,
    as_json: Json = False,
) -> None:
    """Revoke a user's tokens, which signs them out."""
    from scenesift.controller.cli.accounts import open_accounts
    from scenesift.controller.cli.showing import show
    from scenesift.view.wording import counted

    with open_accounts() as accounts:
        count = accounts.revoke_tokens(name, token_id)
    show({"revoked": count}, f"Revoked {counted(count, 'token')}.", as_json=as_json)


@user.command("sign-in")
def sign_in(name: str, from_stdin: FromStdin = False, as_json: Json = False) -> None:
    """Trade your password for a token to put in SCENESIFT_TOKEN. Any user may."""
    from scenesift.controller.cli.accounts import sign_in
    from scenesift.controller.cli.showing import show

    signed_in = sign_in(name, from_stdin=from_stdin)
    show(signed_in, signed_in.token, as_json=as_json)


@app.command()
def history(
    photo: Annotated[int | None, _id_option("--photo", "Only changes to this photo.")] = None,
    user: Annotated[str | None, Option(metavar="NAME", help="Only this user's changes.")] = None,
    before: Annotated[int | None, _id_option("--before", "Start below this entry.")] = None,
    limit: Annotated[int, Option(min=1, max=500)] = 50,
    as_json: Json = False,
) -> None:
    """List who changed what, newest first."""
    from scenesift.controller.cli.accounts import open_accounts
    from scenesift.controller.cli.showing import show, table
    from scenesift.controller.cli.terminal import notes

    with open_accounts() as accounts:
        page = accounts.history(photo, user, before, limit)
    listed = table(page.entries, "at", "user", "action", "photo_id", "filename", "details")
    show(page, listed, as_json=as_json)
    if page.next_before and not as_json:
        notes.print(f"For older entries, add --before {page.next_before}")
