"""Emoji and emoticons, said in words that every model knows."""

import re
import unicodedata

_EMOJI = {
    "love it": "😍🥰😘😻❤♥💕💖💗💓💞💘💝💙💚💛💜🧡🤍🩷🫶❣💋😚😙",
    "happy": "😀😃😄😁😊☺🙂😇🤗😺😸☻😌😉😜😝😛🤪😎🥹🌞",
    "haha": "😂🤣😆😹😅🤭",
    "awesome": "🤩🔥💯🎉🥳🎊🙌🏆🥇✨🌟💪🤘🚀🥂💃🕺",
    "great": "👍👌👏🤙✌🤝",
    "delicious": "😋🤤",
    "thanks": "🙏",
    "furious": "😡🤬😠👿💢🖕😾",
    "annoying": "🙄😒😤😑🤦😫😩😖😣🤡",
    "sad": "😢😭😞😔☹🙁😿😥😓🥲😪",
    "heartbroken": "💔",
    "worried": "😟😰😨😱😧😦😬😕🫤🥴",
    "disgusting": "🤮🤢💩",
    "bad": "👎🗑🤕🤒",
    "boring": "🥱😴",
    "star": "⭐",
    "hmm": "🤔🧐🤨😐😶🤷👀",
}
_WORDS = {emoji: words for words, group in _EMOJI.items() for emoji in group}

# Matched on lower-case text. The look-arounds keep times, ratios and labels ("note:do") out.
_EMOTICONS = {
    "heartbroken": r"</3",
    "love it": r"<3+(?!\w)",
    "furious": r">:-?\(+",
    "sad": r"(?:[:=]'?-?[(\[]+|^\):$|\bt_t\b|;_;)(?!\w)",
    "happy": r"(?:[:;=]'?-?[)\]]+|^\(:$|[:;=]-?[dp]+|\^_*\^)(?!\w)",
    "haha": r"^xd+\b",
    "annoying": r"(?::-?[/\\]|-_+-|>[._]<)(?![\w/\\])",
}
_ANY_EMOTICON = "|".join(f"({pattern})" for pattern in _EMOTICONS.values())
# After a lone letter, it is a drive or a formula.
_EMOTICON = re.compile(rf"(?<!\b[a-z])(?:{_ANY_EMOTICON})")
_STARS = re.compile("(?:[★⭐]\ufe0f?)+☆*")
_EMOTICON_WORDS = list(_EMOTICONS)
_PICTOGRAPH = re.compile("[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff]")


def spell_out(text: str) -> str:
    """Replace emoticons and emoji in lower-case text. Rarer emoji become their Unicode names."""
    text = _EMOTICON.sub(lambda match: f" {_EMOTICON_WORDS[(match.lastindex or 1) - 1]} ", text)
    text = _STARS.sub(lambda match: f" {sum(map(match[0].count, '★⭐'))} star ", text)
    return _PICTOGRAPH.sub(lambda match: f" {_name(match[0])} ", text)


def emoji_names() -> dict[str, str]:
    """Every emoji that has a name, with its words."""
    emoji = _PICTOGRAPH.findall("".join(map(chr, range(0x2600, 0x1FB00))))
    return {one: name for one in emoji if (name := _name(one))}


def _name(emoji: str) -> str:
    if emoji in "♀♂":  # Only ever a modifier of the gesture before it.
        return ""
    return _WORDS.get(emoji) or unicodedata.name(emoji, "").lower()
