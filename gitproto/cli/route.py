from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from gitproto.cli.options import Json
from gitproto.cli.output import columns, present, say
from gitproto.errors import WrongUsage
from gitproto.harness.call import Tier
from gitproto.harness.registering import add_route, remove_route
from gitproto.harness.routes import routes_for
from gitproto.settings import Endpoint, load_settings

command = Typer()


@command.command()
def add(
    name: Annotated[str, Argument(metavar="NAME")],
    url: Annotated[str, Argument(metavar="URL", help="Such as http://localhost:8080/v1.")],
    model: Annotated[str, Option(metavar="M", help="The default is the server's only one.")] = "",
    tier: Annotated[Tier, Option(case_sensitive=False)] = Tier.BULK,
    free: Annotated[
        bool | None, Option("--free/--paid", help="Say which, if it has a token. Paid calls are limited.")
    ] = None,
    token_file: Annotated[Path | None, Option(metavar="FILE", help="A file that holds its token.")] = None,
    token_env: Annotated[str, Option(metavar="NAME", help="A variable that holds its token.")] = "",
    ca_file: Annotated[Path | None, Option(metavar="FILE", help="The certificate to trust for it.")] = None,
    concurrency: Annotated[int, Option(metavar="N", min=1, max=256, help="Requests at once, for `run --each`.")] = 8,
) -> None:
    """Test an OpenAI-compatible server, and put it in a tier."""
    if free is None and (token_file or token_env):
        raise WrongUsage("a server that takes a token may cost money", "add --free or --paid")
    free = free is not False
    token, authority = (str(file.absolute()) if file else "" for file in (token_file, ca_file))
    route = add_route(name, Endpoint(url, model, free, token_env, token, authority, concurrency), tier)
    say(f"{route.model} is up. {name} is now the {'first' if free else 'last'} route of the tier {tier}.")


@command.command()
def remove(name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Take a route out of the settings."""
    remove_route(name)
    say(f"Removed {name}.")


@command.command("list")
def list_routes(as_json: Json = False) -> None:
    """Show each tier's routes, in the order in which they are tried."""
    settings = load_settings()
    routes = [(tier, route) for tier in Tier if getattr(settings.tiers, tier) for route in routes_for(settings, tier)]
    rows = [(tier, each.name, each.provider, each.model, "free" if each.is_free else "paid") for tier, each in routes]
    facts = [dict(zip(("tier", "route", "provider", "model", "cost"), row, strict=True)) for row in rows]
    present(as_json, facts, *columns(rows))
