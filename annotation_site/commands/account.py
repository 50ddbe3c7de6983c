"""`raterlab account`: links for people who cannot get in."""

import click

from annotation_site.commands.serve import DEFAULT_PORT
from annotation_site.setup import open_site
from studies.errors import InputError

base_url_option = click.option(
    "--base-url", metavar="URL", help="The site's address. Default: RATERLAB_URL, or this computer."
)


@click.group()
def account() -> None:
    """List accounts, invite a researcher or reset a password."""


@account.command("list")
def list_accounts() -> None:
    """Print each account's name and standing."""
    open_site()
    from django.contrib.auth.models import User

    for user in User.objects.order_by("username"):
        standing = "deactivated" if not user.is_active else "admin" if user.is_staff else "researcher"
        click.echo(f"{user.username}\t{standing}")


@account.command()
@click.option("--admin", is_flag=True, help="The new account is an admin's.")
@base_url_option
def invite(admin: bool, base_url: str | None) -> None:
    """Print a one-time link that makes a new account."""
    open_site()
    from studies.accounts.links import invitation_path

    _print_link(base_url, invitation_path(admin=admin))


@account.command()
@click.argument("name")
@base_url_option
def reset(name: str, base_url: str | None) -> None:
    """Print a one-time link that sets a new password for NAME."""
    open_site()
    from studies.accounts.links import reset_path
    from studies.accounts.people import find_user

    user = find_user(name)
    if user is None:
        raise InputError(f"No account is called “{name}”. `raterlab account list` prints the names.")
    _print_link(base_url, reset_path(user=user))


def _print_link(base_url: str | None, path: str) -> None:
    from django.conf import settings

    click.echo((base_url or settings.SITE_URL or f"http://127.0.0.1:{DEFAULT_PORT}").rstrip("/") + path)
