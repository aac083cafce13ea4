"""Turning Markdown, LaTeX and tags into plain text, so that no other pattern has to know them."""

import re
import unicodedata

_LOOKALIKES = str.maketrans(
    "\u2212\u2013\u2018\u2019“”「」", '--\'\'""""', "$\r\u200b\ufeff\ufe0f\ufffc"
)
# Each begins with the character that it needs, and looks behind only then, which is much quicker.
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in {
        r"~~[^~\n]{0,200}~~|```(?:json|text|xml|yaml|python)?|`|\\(?=_)": "",
        r"[-=]>": "→",
        r"^[ \t]*+(?:[*•+] |> (?!I\b))": "- ",
        r"\*(?:(?<!\d\*)|(?!\d))|_(?:(?<!\w_)_*+|(?<!__)_*+\b)": "",
        r"(?:最终答案|答案|回答)(?:依次|分别|应.|就)?(?:[是为](?![,、]) ?:?| ?:)": " answer: ",
        # A quotation that holds a sentence is somebody else's, unless it is given as the move.
        r'"(?<!\A")(?<!move: ")(?<!answer: ")(?<![a-z\d.!?]")'
        r'(?=[^"\n]{0,999}?(?:[.!?:] |\bI\b|answer))[^"\n]{1,1000}?([.!?]?)"(?![a-z\d:])'
        r"|>(?<!.>) ?I\b.*": r" (quotation)\1 ",
        r"\\(?<!to \\)(?:boxed|fbox)|<\|begin_of_box\|>": " boxed: ",
        r"<(?:\w+ name=\"?|parameter=|arg_key>)(\w+)(?:\"?>|</arg_key>\s*<arg_value>)": r"\n\1: ",
        r"\[(/?(?:answer|move|action))\](?!:)": r"<\1>",
        r"</?(?:b|i|u|em|strong|code)>": "",
        r"<(?=(?:final_?)?(?:answer|move|action)>|(\w+)>[^<]{0,200}</\1>)(\w+)>": r"\n\2: ",
        r"</\w+>|<br ?/?>|<\w+(?:_calls?|=\w+)>": "\n",
        r"""\\[a-z]+|\\[,;!()]?|[\[\]{}<>【】#"\t]|'(?:(?<!\w')|(?!\w))""": " ",
        r"  +": " ",
        r" (?:(?<!. )|(?=$|[,;:?)。]|[.!](?!\d)))": "",
    }.items()
]


def plain(text: str) -> str:
    """`text` without emphasis, brackets or quotations. A box or a tag becomes a label."""
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
