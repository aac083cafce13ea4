"""Simplified Chinese."""

# ruff: noqa: RUF001

from functools import partial

from llm_envs.games.web_of_lies.language import Grammar, Language, Messages, Phrases, expand
from llm_envs.games.web_of_lies.logic import COUNTING_CLAIMS

_SURNAMES = "林黄刘徐胡郭高罗梁宋唐邓彭曾萧田董袁潘蔡余杜叶苏丁姚卢姜崔谭陆范汪廖贾夏邹孟顾邵"
_GIVEN_NAMES = """
子涵 雨桐 浩宇 思远 嘉怡 俊杰 欣妍 志豪 晓燕 建国 雅琴 文博 若曦 天佑 佳宁 海涛 淑芬 永康 梦瑶 瑞祥
慧敏 立群 婉婷 振东 秀兰 家骏 诗韵 德胜 静怡 宏毅 丽娟 泽楷 春梅 书航 美玲 景行 玉珍 启航 雪莹 国栋
"""
_PLACES = """
面包房 理发店 码头 茶馆 邮局 药店 花店 诊所 果园 农场 工厂 仓库 食堂 礼堂 球场 操场 画廊 琴行 渡口
天文台 科技馆 档案馆 音乐厅 文化宫 少年宫 体育场 滑冰场 停车场 菜市场 加油站 消防站 汽车站 地铁站
洗衣店 照相馆 玩具店 文具店 水果店 眼镜店 五金店 便利店 火锅店 饺子馆 面馆 棋社 武馆 旅社 法院 大学
幼儿园 电视台 报社 陶艺坊 修车厂 度假村 研究所
"""
_SHARES = ("没有人", "恰好有一人", "恰好有两人", "所有人都")


def _counting(counts: tuple[int, ...]) -> str:
    either = "要么" if len(counts) > 1 else ""
    return "{}、{}和{}三人中，" + "，".join(f"{either}{_SHARES[count]}说真话" for count in counts)


_PHRASES = Phrases(
    names=[surname + given for surname in _SURNAMES for given in _GIVEN_NAMES.split()],
    places=_PLACES.split(),
    districts=("城东", "城南", "城西", "城北"),
    layout=(
        "下面每个人都属于两类人之一：一类总说真话，另一类总说假话。他们所在的地点各不相同。"
        "\n\n线索：{}\n\n问题：{}\n\n{}"
    ),
    full_stop="。",
    space="",
    person_at="在{}的人",
    locations=("{0}在{1}", "{0}此刻在{1}", "在{1}的人是{0}"),
    verdicts=(
        ("{}说的是假话", "{}总说假话", "{}总是撒谎", "{}从不说真话"),
        ("{}说的是真话", "{}总说真话", "{}是诚实的人", "{}从不说假话"),
    ),
    says=("{}说，{}", "{}声称，{}", "{}表示，{}"),
    kinship=("自己和{}不是同一类人", "自己和{}是同一类人"),
    at_least_one=("{}和{}中至少有一人说假话", "{}和{}中至少有一人说真话"),
    counting={counts: _counting(counts) for counts in COUNTING_CLAIMS},
    small_talk=(
        "{0}喜欢收集旧地图",
        "{0}最近开始学二胡",
        "{0}每天早上步行上班",
        "{0}今天忘了带伞",
        "{0}种了几盆番茄",
        "{0}每周日都和{1}下象棋",
        "{0}曾把自行车借给{1}",
        "{0}和{1}小时候是邻居",
        "{0}听说{1}快要搬家了",
    ),
    hearsay=(
        "{0}怀疑一位远房亲戚打牌时说假话",
        "{0}听说某位演员谈起年龄就说假话",
        "{0}觉得某部小说的主角太爱说假话",
        "{0}认为一位外地推销员报价时说了假话",
    ),
    question="{}说的是真话吗？",
)

_MESSAGES = Messages(
    rules="请解答这道逻辑题。你可以先推理，再作答。",
    answers=("是", "否", "未知"),
    choices=("“是”或“否”", "“是”“否”或“未知”（根据线索无法判断时）"),
    ask_one="请在回复的最后一行写“答案是 **<回答>**。”，其中<回答>只能填{choices}。",
    ask_several=(
        "请在回复的最后一行写“答案是 **<列表>**。”，其中<列表>按顺序回答尚未作答的{count}个问题，"
        "用逗号隔开，每项只能填{choices}。"
    ),
    answer_line="答案是 **{}**。",
    so_far="已经作答：",
    answered="第{}题的回答：{}。",
    result="答对{}题，共{}题。",
    no_answer="回复中没有找到唯一、明确的答案。",
    wrong_number="应当给出{wanted}个回答，但回复中有{given}个。",
    no_unknown="本题的每个问题都能由线索确定，不能回答“未知”。",
    cut_off="回复被截断了，请写得简短一些。",
    refused="回复中没有作答。这只是一道逻辑题。",
    ask_again="刚才的回复无法采用。{}{}",
)

_AMOUNTS = {
    "至少有一人": (1, 2, 3),
    "至少有一个": (1, 2, 3),
    "所有人都": (-1,),
    **{share: (count,) for count, share in enumerate(_SHARES[:3])},
}
_pattern = partial(
    expand,
    parts={
        "PEOPLE": "PERSON(?:、PERSON)?和PERSON",
        "PERSON": "在PLACE的人|NAME",
        "PLACE": r"[^\W的]{1,12}",
        # Without spaces, a name ends where a word of the grammar begins.
        "NAME": r"(?:(?!有时|偶尔|经?常|很少|可能|也许)[^\W说在和的是不总从都]){1,12}?",
        "VERDICT": "(?:总是?|从不|不)?(?:说的是[真假]话|说[真假谎]话|[撒说]谎)|总?是诚实的人?",
        "AMOUNT": "|".join(_AMOUNTS),
    },
)

_GRAMMAR = Grammar(
    label=_pattern("^(?:(?:线索|已知|问题|请回答): ?|,)+"),
    person=_pattern("(?:在PLACE的人|NAME)(?=[、和]|$)"),
    person_at=_pattern("在(?P<place>.+)的人"),
    locations=(
        _pattern("在(?P<place>PLACE)的人是(?P<name>NAME)"),
        _pattern("(?P<name>NAME)(?:此刻)?在(?P<place>PLACE)"),
    ),
    questions=(_pattern("(?P<people>PERSON)说(?:的是)?真话吗"),),
    topic=_pattern("[真假]话|谎|诚实|骗子|相信|一类人"),
    aside=_pattern(
        "每个人.{0,30}真话.{0,20}[假谎]话|^PERSON(?:认为|怀疑|觉得|听说)(?:自己的|某|一位)"
    ),
    says=_pattern("(?P<speaker>PERSON)(?:说(?!的|[真假谎])|声称|表示),?(?P<claim>.+)"),
    kinship=_pattern("自己和(?P<person>PERSON)(?P<differs>不)?是同?一类人"),
    verdicts=(
        _pattern("(?P<verdict>你可以相信|不要相信)(?P<person>PERSON)说的(?:每一句|任何)话"),
        _pattern("(?P<person>PERSON)(?P<verdict>VERDICT)"),
    ),
    counts=(
        _pattern(
            "(?P<people>PEOPLE)(?:三人)?中,?(?:要么)?(?P<amount>AMOUNT)(?P<verdict>VERDICT)"
            "(?:,要么(?P<other>AMOUNT)(?P<other_verdict>VERDICT))?"
        ),
    ),
    amounts=_AMOUNTS,
    reversal=_pattern("[不假谎]"),
    unknown=_pattern("未知|unknown"),
)

CHINESE = Language(_PHRASES, _MESSAGES, _GRAMMAR)
