"""Who is the customer, and who serves them."""

from collections.abc import Sequence

from mctn.errors import InputError
from mctn.schema import Role

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("customer", "caller", "client", "user"), "customer"),
    **dict.fromkeys(("agent", "support", "assistant"), "agent"),
}


def assign_roles(
    speakers: Sequence[tuple[str | None, str | None]], customer: str | None
) -> list[Role | None]:
    """The role of each speaker, given their name and the role that the file states for them."""
    return [
        "customer" if customer and name == customer else _ROLES.get((stated or name or "").lower())
        for name, stated in speakers
    ]


def check_customer(customer: str, speakers: Sequence[tuple[str | None, str | None]]) -> None:
    """Raises InputError unless one of the speakers is the one named as the customer."""
    if all(name != customer for name, _ in speakers):
        raise InputError("unknown_speaker", "No speaker has the name given for the customer.")
