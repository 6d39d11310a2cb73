"""Who is the customer, and who serves them. A role that cannot be told is None."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from mctn.conversation.words import word_set
from mctn.errors import InputError
from mctn.schema import Role

_CUSTOMER = word_set("""
    customer cust caller client user enduser visitor consumer shopper buyer subscriber requester
    passenger cliente clienti usuario usuaria usuário usuária utente appelant utilisateur
    kunde kundin anrufer anruferin nutzer klant klient müşteri клиент абонент пользователь
    عميل العميل العملاء زبون الزبون المتصل ग्राहक ลูกค้า 客户 客戶 顾客 顧客 用户 お客様 お客さま 고객
""")
# These say what the speaker is whatever comes before them, as in "AcmeSupport" and "Sales agent".
_AGENT_ENDINGS = word_set("""
    agent support help helpdesk bot chatbot rep representative
    agente soporte suporte kundenservice kundendienst 客服
""")
_AGENT = _AGENT_ENDINGS | word_set("""
    assistant advisor adviser csr ivr service services care success experience relations
    asesor asesora operador operadora servicio atención atendente atendimento conseiller conseillère
    assistance operatore operatrice servizio assistenza berater beraterin medewerker konsultant
    temsilci temsilcisi оператор агент поддержка وكيل الوكيل موظف الموظف الدعم خدمة एजेंट
    เจ้าหน้าที่ 坐席 オペレーター 担当者 상담원 상담사
""")
# Meetings and earnings calls have these too, so they give no role. But none is ever the customer.
_NO_CUSTOMER = word_set("operator supervisor manager trainer moderator host interpreter system")
_QUALIFIERS = word_set("the end live virtual ai technical tech team desk manager al ao de du")
# These can stand before a name, as in "Agent Maya".
_TITLES: dict[str, Role] = {
    **dict.fromkeys(word_set("agent agente"), "agent"),
    **dict.fromkeys(word_set("customer caller visitor cliente"), "customer"),
}

_LONGEST_NAME = 100
_BETWEEN_PARTS = re.compile(r"[()\[\],|/:@–—]| - ")
_BETWEEN_WORDS = re.compile(r"[\s_.#*-]+|(?<=\D)(?=\d)")
_BEFORE_INNER_CAPITAL = re.compile("(?<=[a-z])(?=[A-Z])")


class Name(NamedTuple):
    """What a file calls a speaker, and what it says that they are, such as "user"."""

    name: str | None
    stated_role: str | None = None


def assign_roles(speakers: Sequence[Name], customer: str | None) -> list[Role | None]:
    """The role of each speaker. `customer` names one of them, and overrules the file."""
    roles = [_role_in(speaker.stated_role) or _role_in(speaker.name) for speaker in speakers]
    if chosen := find_named(customer, speakers):
        roles = [
            "customer" if at in chosen else "agent" if role == "agent" else None
            for at, role in enumerate(roles)
        ]
    elif len(roles) > 1 and set(roles) == {"customer"}:
        # "User 1" and "User 2" only number the speakers.
        return [None] * len(roles)
    if len(speakers) == 2 and all(speaker.name for speaker in speakers):
        first, second = roles
        return [first or _facing(second, speakers[0]), second or _facing(first, speakers[1])]
    return roles


def _facing(other: Role | None, speaker: Name) -> Role | None:
    """The role of a speaker whose only partner has the `other` role."""
    if other == "agent":
        words = _words(speaker.name) + _words(speaker.stated_role)
        return "customer" if _NO_CUSTOMER.isdisjoint(words) else None
    return "agent" if other else None


def unknown_speaker() -> InputError:
    """The refusal of a customer's name that `find_named` does not find."""
    return InputError(
        "unknown_speaker",
        "The name given for the customer fits no speaker, or several. "
        "Leave it out to see the speakers' names.",
    )


def find_named(customer: str | None, speakers: Sequence[Name]) -> set[int]:
    """Who has that name or stated role, or else the only one whose name holds it."""
    wanted = _words(customer)
    if not wanted:
        return set()
    exact = {at for at, speaker in enumerate(speakers) if wanted in map(_words, speaker)}
    partial = {at for at, speaker in enumerate(speakers) if {*wanted} <= {*_words(speaker.name)}}
    return exact or (partial if len(partial) == 1 else set())


def _role_in(name: str | None) -> Role | None:
    """The role that a part of a name gives, as in "Maya (Support)", unless the parts disagree."""
    parts = (_BEFORE_INNER_CAPITAL.sub(" ", part) for part in _parts(name))
    roles = {_role_of(_words(part)) for part in parts} - {None}
    return roles.pop() if len(roles) == 1 else None


def _role_of(words: Sequence[str]) -> Role | None:
    """The role that one part of a name gives. "Customer service" is an agent."""
    words = [word for word in words if not word.isdigit() and word not in _QUALIFIERS]
    if not words:
        return None
    if _CUSTOMER.issuperset(words):
        return "customer"
    if words[-1] in _AGENT_ENDINGS or _AGENT.issuperset({*words} - _CUSTOMER):
        return "agent"
    return _TITLES.get(words[0]) if len(words) <= 3 and _AGENT.isdisjoint(words[1:]) else None


def _parts(name: str | None) -> list[str]:
    return _BETWEEN_PARTS.split(unicodedata.normalize("NFKC", (name or "")[:_LONGEST_NAME]))


def _words(name: str | None) -> list[str]:
    return [word.casefold() for part in _parts(name) for word in _BETWEEN_WORDS.split(part) if word]
