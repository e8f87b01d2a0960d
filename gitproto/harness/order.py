"""What `gitproto run` does: a prompt for a tier or a model, once or for each record of a file."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gitproto.errors import Refused
from gitproto.harness.call import Access, Reply, Request, Tier
from gitproto.harness.routes import routes_for
from gitproto.harness.runner import ask, report_denials
from gitproto.settings import Settings

if TYPE_CHECKING:
    from gitproto.harness.bulk.job import Tally

_ACCESS = {Tier.PLAN: Access.READ, Tier.WORK: Access.EDIT, Tier.BULK: Access.NONE}


@dataclass(frozen=True)
class Order:
    prompt: str
    tier: Tier | None = None
    model: str | None = None
    effort: str | None = None


def run_once(settings: Settings, order: Order) -> Reply:
    reply = ask(settings.limits, routes_for(settings, order.tier, order.model), _request(settings, order, Access.READ))
    report_denials(reply)
    return reply


def run_records(settings: Settings, order: Order, source: Path, out: Path | None, most_paid: float) -> "Tally":
    from gitproto.harness.bulk.job import default_out, run_each

    routes, request = routes_for(settings, order.tier, order.model), _request(settings, order, Access.NONE)
    tally = run_each(settings.limits, routes, request, source, out or default_out(source), most_paid)
    if tally.errors:
        hint = "each has an `error` there; mend them and run the same command, which tries only those"
        raise Refused(f"{tally}, in {tally.out}", hint, facts=asdict(tally))
    return tally


def _request(settings: Settings, order: Order, without_tier: Access) -> Request:
    access = _ACCESS[order.tier] if order.tier else without_tier
    commands = settings.agents.allow
    return Request(order.prompt, Path.cwd(), access, order.tier, order.effort, commands=commands, job="run")
