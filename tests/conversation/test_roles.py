import pytest

from mctn import InputError
from mctn.conversation.roles import Name, assign_roles

CUSTOMERS = [
    "Customer", "CALLER", "user", "Client 2", "end_user", "Tom (caller)", "Customer: Tom",
    "Caller Tom Okafor", "Visitor 48213", "Cliente", "Kundin", "العميل", "客户", "お客様", "ग्राहक",
]  # fmt: skip
AGENTS = [
    "Agent", "Support", "assistant", "Maya (support)", "Maya - Customer Care", "Agent Maya",
    "Customer Service", "Customer Success Manager", "AcmeSupport", "support@acme.com", "agent_07",
    "Virtual Assistant", "Sales Rep", "Agente", "Atención al cliente", "Service client", "客服",
    "خدمة العملاء",
]  # fmt: skip
NEITHER = [
    "Speaker 1", "spk_0", "Tom Okafor", "Operator", "Interviewer", "Ana (Guest)", "Bo Abbot",
    "Ana (Executive Assistant)", "User Researcher", "Client Partner", "Manager", "Team", "", None,
]  # fmt: skip


def roles(*names, customer=None):
    return assign_roles([Name(name) for name in names], customer)


@pytest.mark.parametrize(
    ("names", "role"), [(CUSTOMERS, "customer"), (AGENTS, "agent"), (NEITHER, None)]
)
def test_a_name_gives_a_role_only_when_it_is_plain(names, role):
    assert {name: roles(name)[0] for name in names} == dict.fromkeys(names, role)


@pytest.mark.parametrize(
    ("names", "customer", "expected"),
    [
        (["Agent", "Tom"], None, ["agent", "customer"]),
        (["Operator", "Caller"], None, ["agent", "customer"]),
        (["Agent", "Supervisor"], None, ["agent", None]),
        (["Supervisor", "Tom"], None, [None, None]),
        (["Agent", "Tom", "Ana"], None, ["agent", None, None]),
        (["Agent", None], None, ["agent", None]),
        (["Maya", "Tom"], None, [None, None]),
        (["User 1", "User 2"], None, [None, None]),
        (["Speaker 1", "Speaker 2"], "speaker 2", ["agent", "customer"]),
        (["Maya", "Tom Okafor", "Ana"], "Tom", [None, "customer", None]),
        (["Tom", "Tom Okafor", "Agent"], "Tom", ["customer", None, "agent"]),
        (["Speaker 1", "Speaker 11", "Speaker 2"], "Speaker 1", ["customer", None, None]),
        (["Maya", "Ann McDonald"], "mcdonald", ["agent", "customer"]),
        (["Agent", "Customer"], "Agent", ["customer", "agent"]),
        (["Tom Hill", "Tom Okafor"], "Tom", [None, None]),
    ],
)
def test_the_roles_in_a_call(names, customer, expected):
    assert roles(*names, customer=customer) == expected


def test_a_role_in_the_record_counts_before_the_name(fast):
    call = fast.predict_transcript(
        [
            {"speaker": "Help", "role": "user", "text": "It leaks."},
            {"speaker": "Maya", "role": "assistant", "text": "I see."},
            {"speaker": "Ana", "role": "interpreter", "text": "It leaks, he says."},
        ]
    )
    assert [speaker.role for speaker in call.speakers] == ["customer", "agent", None]


def test_a_customer_who_is_not_in_the_call_is_refused_without_any_name(fast, turns):
    with pytest.raises(InputError) as refusal:
        fast.predict_transcript(turns("Maya: Hello.", "Tom: Hello."), customer="Tim")
    assert refusal.value.code == "unknown_speaker"
    assert not {"Maya", "Tom", "Tim"} & set(refusal.value.message.split())
