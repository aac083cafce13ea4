"""Separating a model's marked thinking from its answer."""

import re

_NAME = r"""(?:\w{1,12}[:_-])?(?P<name>think|thought|reason|scratch|analysis|reflect|monologue
    |internal|private|secret|plan(?!e)|draft|strategy|explanation|rationale)[\w-]{0,60}"""
_MARK = re.compile(
    rf"""
      [<◁] [|\uff5c]? (?: (?P<slash>/|end[_▁](?:of[_▁])?) | begin[_▁]of[_▁] | start_ )? {_NAME}
        (?:\ \w+=[^<>\n]{{0,80}})? \ ?[|\uff5c]? [>▷]
    | (?P<closes> \[/(?:think(?:ing)?|thought|analysis|reasoning)\] | <unused95> | </details>
        | <channel\|> | <\|inner_suffix\|> | \[begin\ final\ response\]
        | <\|channel\|>(?:final|\w+\ to=)(?:[^\n]{{0,80}}?<\|message\|>)? | assistantfinal
        | \.\.\.done\ thinking\. | ^here(?:\ is|'s)\ my\ response: )
    | (?P<opens> \[think(?:ing)?\] | <\|channel>thought | <\|inner_prefix\|>
        | <unused94> | <details\b
        | <\|channel\|>\w+(?:<\|message\|>)? | \A(?-i:analysis(?=[A-Z])) | \Athinking\.\.\.$
        | ^here(?:\ is|'s)\ my\ thought\ process: )
    | (?P<fence> ```(?:think|thought|reason)\w* (?s:.*?) (?:```|\Z) )
    | <\|(?:start\|>assistant | (?!begin_of_box)\w{{1,30}}\|>)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# Every mark holds one of these, which are much quicker to look for.
_SIGNS = ("<", "◁", "[", "```", "analysis", "assistantfinal", "hinking.", " my thought", " my resp")


def split_thinking(reply: str) -> tuple[str, str]:
    """The answer, and the thinking. A block may lack its closing mark, or its opening one."""
    if not any(map(reply.__contains__, _SIGNS)):
        return reply.strip(), ""
    answer: list[str] = []
    thinking: list[str] = []
    inside, position = "", 0
    for mark in _MARK.finditer(reply):
        (thinking if inside else answer).append(reply[position : mark.start()])
        position = mark.end()
        block = (mark["name"] or "think").lower().replace("thought", "think")
        if mark["fence"]:
            thinking.append(mark["fence"])
        elif mark["slash"] or mark["closes"]:
            if not inside:
                thinking += answer
                answer = []
            inside = "" if block == inside else inside
        elif mark["name"] or mark["opens"]:
            inside = inside or block
        elif mark[0] == "<|end|>":
            inside = ""
    (thinking if inside else answer).append(reply[position:])
    return " ".join(answer).strip(), "\n".join(filter(None, map(str.strip, thinking)))
